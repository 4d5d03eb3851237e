// @ts-check
// Makes the JSON events that agent programs print readable.

/** The fields in which their streams keep words, tools and results. */
const textFields = new Set(["text", "content", "message", "result", "name", "tool", "tool_name", "command", "file_path", "filePath", "path", "pattern", "output", "aggregated_output"]);

/** Output of any other kind stays as it is. @param {string} output */
export function readableOutput(output) {
  return output.split(/(?<=\n)/).map((line) => {
    if (!line.startsWith('{"')) return line;
    try {
      const event = JSON.parse(line);
      if (typeof event.type !== "string") return line;
      return `${[...new Set(textsIn(event))].join(" ").trimEnd() || `· ${event.type}`}\n`;
    } catch {
      return line;
    }
  }).join("");
}

/** @param {unknown} value @returns {string[]} */
function textsIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, field]) => (typeof field === "string" && textFields.has(name) ? [field] : textsIn(field)));
}
