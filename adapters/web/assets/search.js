// @ts-check
// Finds tasks by their words, whatever their case and accents.

/** @type {Record<string, string>} letters that Unicode does not take apart */
const plainLetters = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i" };

/** @param {string} text */
export const folded = (text) => text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").replace(/[ßæœøłđı]/g, (letter) => plainLetters[letter]);

/** @param {string} query @returns {(task: import("./types.js").Task) => boolean} */
export function matcher(query) {
  const words = folded(query).split(/\s+/);
  return (task) => {
    const text = folded([task.id, task.title, task.phase, ...task.reqs].join(" "));
    return words.every((word) => text.includes(word));
  };
}
