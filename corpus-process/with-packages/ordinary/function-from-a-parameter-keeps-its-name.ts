// The source does not show which function a parameter holds.
const { show } = await import("kit");
function pass(call: (text: string) => string): void {
  show(call);
}
pass(function shout(text: string): string { return text.toUpperCase(); });
