/** The compiler options that users' projects start with. */

/** create-vite 9.4's vanilla-ts. TypeScript 6 is strict by default. */
const VITE = {
  target: "es2023",
  module: "esnext",
  lib: ["ES2023", "DOM"],
  types: ["vite/client"],
  allowArbitraryExtensions: true,
  skipLibCheck: true,
  moduleResolution: "bundler",
  allowImportingTsExtensions: true,
  verbatimModuleSyntax: true,
  moduleDetection: "force",
  noEmit: true,
  noUnusedLocals: true,
  noUnusedParameters: true,
  erasableSyntaxOnly: true,
  noFallthroughCasesInSwitch: true,
};

/** Its react-ts adds nothing else. */
export const VITE_9 = { ...VITE, jsx: "react-jsx" };

/** create-vite 8.3's react-ts, which came with TypeScript 5.9. */
export const VITE_8 = {
  ...VITE_9,
  target: "es2022",
  lib: ["ES2022", "DOM", "DOM.Iterable"],
  allowArbitraryExtensions: false,
  useDefineForClassFields: true,
  strict: true,
  noUncheckedSideEffectImports: true,
};

/** In the style of Next.js: an old target with new libraries, and no `.ts` in imports. */
export const NEXT = {
  target: "es2017",
  lib: ["dom", "dom.iterable", "esnext"],
  allowJs: true,
  skipLibCheck: true,
  strict: true,
  noEmit: true,
  esModuleInterop: true,
  module: "esnext",
  moduleResolution: "bundler",
  resolveJsonModule: true,
  isolatedModules: true,
};

/** With `skipLibCheck` off, the declarations of js/ are checked too. */
export const ES2017 = {
  target: "es2017",
  lib: ["es2017", "dom"],
  module: "esnext",
  moduleResolution: "bundler",
  types: [],
  strict: true,
  noEmit: true,
  skipDefaultLibCheck: true,
};

export const NODE = {
  target: "es2022",
  lib: ["es2022"],
  module: "nodenext",
  types: ["node"],
  strict: true,
  skipLibCheck: true,
  noEmit: true,
};
