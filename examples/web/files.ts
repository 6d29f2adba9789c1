/** Takes the files that are chosen or dropped. */
import { byId } from "./dom.ts";

export interface Receiver {
  onFiles(files: readonly File[]): void;
  onFolder(name: string): void;
}

export function receiveFiles({ onFiles, onFolder }: Receiver): void {
  const picker = byId<HTMLInputElement>("file");
  picker.onchange = () => {
    const files = Array.from(picker.files ?? []);
    // Otherwise choosing the same path again is no change, though the file may be a new one.
    picker.value = "";
    if (files.length > 0) onFiles(files);
  };

  const highlight = (isOver: boolean): void => void byId("drop").classList.toggle("over", isOver);
  document.ondragleave = () => highlight(false);
  document.ondragover = (event) => {
    event.preventDefault();
    highlight(true);
  };
  document.ondrop = (event) => {
    event.preventDefault();
    highlight(false);
    const items = Array.from(event.dataTransfer?.items ?? []).filter(({ kind }) => kind === "file");
    const files = items
      .filter((item) => !item.webkitGetAsEntry()?.isDirectory)
      .flatMap((item) => item.getAsFile() ?? []);
    if (files.length > 0) onFiles(files);
    else if (items[0]) onFolder(items[0].webkitGetAsEntry()?.name ?? "That");
  };
}
