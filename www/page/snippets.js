// Text to paste into notes, slides and terminals. A title is a stranger's text, so each format escapes it.

/**
 * @typedef {object} Shared
 * @property {string} site the playground's address, without a fragment
 * @property {string} link the fragment, from `#`
 * @property {string} title
 * @property {number} height of an iframe, in pixels
 */

const html = (/** @type {string} */ text) =>
  text.replaceAll("&", "&amp;").replace(/[<>"`\n]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const shell = (/** @type {string} */ text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @type {Record<string, string>} */
const LATEX_NAMES = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "−": "\\ensuremath{-}",
};

/** pdfLaTeX stops at these, unless they are set as mathematics. Each is followed by its name. */
const SYMBOLS =
  "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho σsigma τtau " +
  "υupsilon φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega " +
  "≤le ≥ge ≠ne ≈approx ∈in ∞infty";
for (const symbol of SYMBOLS.split(" ")) LATEX_NAMES[symbol[0]] = `\\ensuremath{\\${symbol.slice(1)}}`;

const latex = (/** @type {string} */ text) =>
  text.replace(/./g, (mark) => LATEX_NAMES[mark] ?? ("#$%&_{}".includes(mark) ? `\\${mark}` : mark));

const embedded = (/** @type {Shared} */ { site, link }) => `${site}${link}&embed=1`;

/**
 * @param {Shared} shared
 * @param {string} [source] the attribute that holds the address, after any others
 */
function iframe(shared, source = "src") {
  return `<iframe ${source}="${html(embedded(shared))}"
  title="${html(shared.title)}" width="100%" height="${shared.height}" style="border: 0"></iframe>`;
}

/** @type {Record<string, { advice: string, isFramed?: boolean, write: (shared: Shared) => string }>} */
export const SNIPPETS = {
  HTML: {
    advice:
      "One script serves any number of figures. Keep a copy of longrun.js beside your page and it will never change.",
    write: ({ site, link }) => `<script src="${html(new URL("longrun.js", site).href)}"></script>
<longrun-figure link="${html(link)}"></longrun-figure>`,
  },
  iframe: {
    isFramed: true,
    advice: "For course sites that remove scripts, such as Canvas.",
    write: (shared) => iframe(shared),
  },
  Quarto: {
    isFramed: true,
    advice: "Paste into a .qmd file. It also works with embed-resources.",
    write: (shared) => `\`\`\`{=html}\n${iframe(shared, 'data-external="1" src')}\n\`\`\``,
  },
  MyST: {
    isFramed: true,
    advice: "Paste between blank lines. It suits mystmd and Jupyter Book, and Sphinx with myst-parser.",
    // Sphinx has no iframe directive, but both kinds of MyST take the tag.
    write: (shared) => iframe(shared),
  },
  "reveal.js": {
    isFramed: true,
    advice: "A whole slide. It loads and runs when you reach it.",
    write: (shared) => `<section>\n${iframe(shared, 'class="r-stretch" data-src')}\n</section>`,
  },
  Jupyter: {
    isFramed: true,
    advice: "Paste into a code cell.",
    write: (shared) =>
      `from IPython.display import IFrame\nIFrame(${JSON.stringify(embedded(shared))}, "100%", ${shared.height})`,
  },
  LaTeX: {
    advice: "Needs graphicx and hyperref. Save a figure as PNG from its menu, and name the file figure.png.",
    write: ({ site, link, title }) => `\\begin{figure}
  \\centering
  \\includegraphics[width=0.8\\linewidth]{figure.png}
  \\caption[{${latex(title)}}]{${latex(title)}. \\href{${(site + link).replace(/[#%&]/g, "\\$&")}}{Run it live.}}
\\end{figure}`,
  },
  "Command line": {
    advice: "The same numbers, bit for bit. Add --json, --csv or --plot figure.svg.",
    write: ({ link }) => `longrun run ${shell(link)}`,
  },
};
