/** Provides a software Vulkan driver, for machines without a GPU. */
import * as fs from "node:fs";
import { join } from "node:path";
import { cacheFolder, isOnPath, run } from "./programs.ts";

export interface Driver {
  readonly loader: string;
  readonly manifest: string;
}

const SWIFTSHADER_FILES = ["libvulkan.so.1", "vk_swiftshader_icd.json", "libvk_swiftshader.so"];
const BROWSER_FOLDERS = ["/usr/lib/chromium", "/usr/lib64/chromium-browser", "/opt/google/chrome"];

/** Takes one that is already here, else fetches one into the cache if asked to. */
export async function provideDriver(needsF16 = false): Promise<Driver> {
  const cache = cacheFolder();
  // SwiftShader has no shader-f16.
  const folders = needsF16 ? [] : [join(cache, "swiftshader"), ...BROWSER_FOLDERS];
  const find = (): Driver | undefined =>
    folders.map(swiftShaderIn).find(Boolean) ?? lavapipeIn(join(cache, "lavapipe"));

  if (!find() && process.env["NARROWCAST_FETCH_DRIVER"] !== "1") {
    const own = needsF16 ? "Mesa's lavapipe" : "Chrome or Debian's chromium-common";
    const clients = `${needsF16 ? "" : "apt-get, "}micromamba, mamba or conda`;
    throw new Error(
      `No software Vulkan driver was found. Install ${own}, or set NARROWCAST_FETCH_DRIVER=1 ` +
        `to have one downloaded into ${cache} with ${clients}.`,
    );
  }
  const failures: string[] = [];
  for (const install of [...(needsF16 ? [] : [installFromDebian]), installFromCondaForge]) {
    if (find()) break;
    await install(cache).catch((error: Error) => failures.push(error.message));
  }
  const driver = find();
  if (driver) return driver;
  throw new Error(`No software Vulkan driver could be put into ${cache}:\n${failures.join("\n")}`);
}

function swiftShaderIn(folder: string): Driver | undefined {
  const paths = SWIFTSHADER_FILES.map((file) => join(folder, file));
  return paths.every(fs.existsSync) ? { loader: paths[0]!, manifest: paths[1]! } : undefined;
}

function lavapipeIn(prefix: string): Driver | undefined {
  const manifests = join(prefix, "share/vulkan/icd.d");
  const loader = join(prefix, "lib/libvulkan.so.1");
  if (!fs.existsSync(manifests) || !fs.existsSync(loader)) return undefined;
  const manifest = fs.readdirSync(manifests).find((file) => file.startsWith("lvp_"));
  return manifest === undefined ? undefined : { loader, manifest: join(manifests, manifest) };
}

/** With package lists of its own, apt needs no root and leaves the system's state alone. */
async function installFromDebian(cache: string): Promise<void> {
  if (!isOnPath("apt-get")) throw new Error("apt-get is not on the PATH.");
  fs.mkdirSync(cache, { recursive: true });
  const cwd = fs.mkdtempSync(join(cache, "download-"));
  try {
    for (const folder of ["lists/partial", "archives/partial", "driver"]) {
      fs.mkdirSync(join(cwd, folder), { recursive: true });
    }
    const settings = [`Dir::State::Lists=${cwd}/lists`, `Dir::Cache=${cwd}`, "Debug::NoLocking=1"];
    const apt = settings.flatMap((setting) => ["-o", setting]);
    // One broken source fails the update; the download tells whether that mattered.
    await run("apt-get", [...apt, "update"], { cwd }).catch(() => {});
    await run("apt-get", [...apt, "download", "chromium-common"], { cwd });
    const archive = fs.readdirSync(cwd).find((file) => file.endsWith(".deb"))!;
    await run("dpkg", ["-x", archive, "unpacked"], { cwd });
    for (const file of SWIFTSHADER_FILES) {
      fs.copyFileSync(join(cwd, "unpacked/usr/lib/chromium", file), join(cwd, "driver", file));
    }
    // Test files run side by side; a rename shows them the whole driver or none of it.
    const installed = join(cache, "swiftshader");
    if (swiftShaderIn(installed)) return;
    fs.rmSync(installed, { recursive: true, force: true });
    fs.renameSync(join(cwd, "driver"), installed);
  } finally {
    fs.rmSync(cwd, { recursive: true, force: true });
  }
}

async function installFromCondaForge(cache: string): Promise<void> {
  const client = ["micromamba", "mamba", "conda"].find(isOnPath);
  if (client === undefined) throw new Error("None of micromamba, mamba and conda is on the PATH.");
  fs.mkdirSync(cache, { recursive: true });
  // An environment cannot be moved once made, so a link to it marks it as complete.
  const prefix = join(fs.mkdtempSync(join(cache, "conda-")), "env");
  const channel = ["--override-channels", "-c", "conda-forge"];
  await run(client, [
    "create",
    "-y",
    "-p",
    prefix,
    ...channel,
    "mesa-lavapipe",
    "libvulkan-loader",
  ]);
  fs.symlinkSync(prefix, join(cache, "lavapipe"));
}
