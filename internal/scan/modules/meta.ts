// Gives each file of a bundle the import.meta that it would have by itself.

/** The bundle's own, whose URL is that of mod.ts. */
declare const $meta: ImportMeta;

export function metaOf(file: string): ImportMeta {
  const url = new URL(file.split("/").map(encodeURIComponent).join("/"), $meta.url);
  const filename = decodeURIComponent(url.pathname);
  return {
    url: url.href,
    filename,
    dirname: filename.slice(0, filename.lastIndexOf("/")),
    main: false,
    resolve: (specifier: string): string => /^\.{0,2}\//.test(specifier) ? new URL(specifier, url).href : $meta.resolve(specifier),
  };
}
