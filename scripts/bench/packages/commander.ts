// A small command, to be timed from start to end.
import { Command } from "commander";

const program = new Command();
program.name("tool").description("Greets people");
program
  .command("greet")
  .argument("<name>")
  .option("--times <count>", "how often", "1")
  .action((name: string, options: { times: string }) => {
    for (let at = 0; at < Number(options.times); at++) console.log(`hello ${name}`);
  });
program.parse();
