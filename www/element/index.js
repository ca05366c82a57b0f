// dist/longrun.js. A page that pastes the snippet twice loads this twice, and the first copy serves both.
import { LongrunFigure } from "./figure.js";
import { library } from "./library.js";

if (!customElements.get("longrun-figure")) {
  customElements.define("longrun-figure", Object.assign(LongrunFigure, { library }));
}
