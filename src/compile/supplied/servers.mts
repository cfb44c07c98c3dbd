// What scriptc lacks of servers, sockets and responses.
import type { IncomingMessage, Server as HttpServer, ServerResponse } from "node:http";
import type { AddressInfo, Server, Socket } from "node:net";
import { StringDecoder } from "node:string_decoder";

declare function adapter_server_host(server: Server): string;
declare function adapter_server_port(server: Server): number;
declare function adapter_server_set_checking_interval(server: Server, interval: number): void;
declare function adapter_socket_has_room(socket: Socket): boolean;
declare function adapter_socket_on_drain(socket: Socket, listener: () => void, once: boolean): void;
declare function adapter_response_has_room(response: ServerResponse): boolean;
declare function adapter_response_on_drain(response: ServerResponse, listener: () => void, once: boolean): void;

export function address(server: Server): AddressInfo | string | null {
  const host = adapter_server_host(server);
  return host === "" ? null : { address: host, family: host.includes(":") ? "IPv6" : "IPv4", port: adapter_server_port(server) };
}

type Limit = number | undefined;

export function withLimits(server: HttpServer, interval: Limit, forHead: Limit, forRequest: Limit, forIdling: Limit): HttpServer {
  const requestTimeout = forRequest ?? 300000;
  const headersTimeout = forHead ?? Math.min(60000, requestTimeout);
  if (requestTimeout > 0 && headersTimeout > requestTimeout) {
    throw new RangeError(`The value of "headersTimeout" is out of range. It must be <= requestTimeout. Received ${headersTimeout}`);
  }
  server.requestTimeout = requestTimeout;
  server.headersTimeout = headersTimeout;
  if (forIdling !== undefined) server.keepAliveTimeout = forIdling;
  if (interval !== undefined) adapter_server_set_checking_interval(server, Math.max(1, interval));
  return server;
}

export function writeToSocket(socket: Socket, chunk: string | Uint8Array): boolean {
  if (typeof chunk === "string") socket.write(chunk);
  else socket.write(chunk);
  return adapter_socket_has_room(socket);
}

export function writeToResponse(response: ServerResponse, chunk: string | Uint8Array): boolean {
  if (typeof chunk === "string") response.write(chunk);
  else response.write(chunk);
  return adapter_response_has_room(response);
}

export function onSocketDrain(socket: Socket, _event: string, listener: () => void): Socket {
  adapter_socket_on_drain(socket, listener, false);
  return socket;
}

export function onceSocketDrain(socket: Socket, _event: string, listener: () => void): Socket {
  adapter_socket_on_drain(socket, listener, true);
  return socket;
}

export function onResponseDrain(response: ServerResponse, _event: string, listener: () => void): ServerResponse {
  adapter_response_on_drain(response, listener, false);
  return response;
}

export function onceResponseDrain(response: ServerResponse, _event: string, listener: () => void): ServerResponse {
  adapter_response_on_drain(response, listener, true);
  return response;
}

/** A listener for bytes that passes on text, cut only between characters. */
function decoding(listener: (text: string) => void): (chunk: Buffer) => void {
  const decoder = new StringDecoder("utf8");
  return (chunk: Buffer): void => {
    const text = decoder.write(chunk);
    if (text !== "") listener(text);
  };
}

export function onSocketText(socket: Socket, _event: string, listener: (text: string) => void): Socket {
  socket.on("data", decoding(listener));
  return socket;
}

export function onMessageText(message: IncomingMessage, _event: string, listener: (text: string) => void): IncomingMessage {
  message.on("data", decoding(listener));
  return message;
}
