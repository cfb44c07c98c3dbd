// Rendering a page of Markdown.
import { marked } from "marked";
import { measure } from "./measure.ts";

const section = `## A heading

Some *emphasis*, some **weight**, a [link](https://example.com) and \`code\`, in a paragraph that goes on
for a second line, and names a café.

- one item
- another, with a table after it

| Name | Count |
| --- | --- |
| nails | 12 |

`;
const page = section.repeat(12);
measure((count) => {
  for (let at = 0; at < count; at++) {
    if (!(marked.parse(`# Page ${at}\n\n${page}`) as string).includes("<table>")) throw new Error("no table");
  }
});
