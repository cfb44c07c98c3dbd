// Nothing here is asynchronous to the compiler, and yet the module's variables are needed later.
// procstate: compiled it tests the adapter's calls into Node
import { js, show } from "kit";

const names: any = js("new Set(['kept'])");
const label = `label ${js("1")}`;
js("setTimeout")(() => { show(label, names); }, 1);
