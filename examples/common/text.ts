/** Figures as people read them. */

export function sizeText(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

export function decibelText(decibels: number): string {
  if (decibels === Infinity) return "exact";
  return Number.isFinite(decibels) ? `${decibels.toFixed(1)} dB` : "not finite";
}

export function errorText(error: number): string {
  return error === 0 ? "0" : error.toPrecision(3);
}

export function shapeText(shape: readonly number[]): string {
  return shape.join(" × ") || "scalar";
}
