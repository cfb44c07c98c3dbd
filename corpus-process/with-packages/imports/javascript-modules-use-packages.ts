// A JavaScript module of the program is compiled too, and holds a package's values as `unknown`.
import { forms } from "./javascript-forms.island.mjs";

forms();
