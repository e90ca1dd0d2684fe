export const style = `
:root { color-scheme: light dark; --page: #fff; --ink: #1f2328; --faint: #59636e; --line: #d1d9e0; --panel: #f6f8fa;
  --red: #c11a28; --amber: #8a5c00; --green: #18732f; --violet: #7442d0; --red-wash: #ffebe9; --green-wash: #dafbe1 }
@media (prefers-color-scheme: dark) {
  :root { --page: #0d1117; --ink: #e6edf3; --faint: #9ba5b0; --line: #3d444d; --panel: #161c24;
    --red: #ff8a82; --amber: #e3b341; --green: #56d364; --violet: #c29bff; --red-wash: #3c181c; --green-wash: #12321d }
}
* { box-sizing: border-box }
[hidden] { display: none !important }
body { max-width: 76rem; margin: 0 auto; padding: 1.5rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 1.5rem }
h2 { margin: 1.5rem 0 .5rem; padding-bottom: .25rem; border-bottom: 1px solid var(--line); font-size: 1.1rem }
p, ol, ul, pre { margin: .4rem 0 }
code, pre, .diff td { font: 13px/1.5 ui-monospace, monospace }
code { padding: .1em .3em; border-radius: 4px; background: #8882; font-size: .88em; font-weight: inherit }
pre { padding: .6rem .8rem; border-radius: 6px; background: var(--panel); white-space: pre-wrap }
.pass { color: var(--green) } .warn { color: var(--amber) } .fail, .alarming { color: var(--red) }
.incomplete { color: var(--violet) } .alarming { font-weight: 600 } .totals, th { color: var(--faint) }
form { display: flex; flex-wrap: wrap; gap: .5rem 1.5rem; margin: 1rem 0 }
select { max-width: 20rem; padding: .2rem; font: inherit }
.scroll { overflow: auto; max-height: 28rem }
table { width: 100%; border-collapse: collapse }
th, td { padding: .3rem .6rem; text-align: left; vertical-align: top }
.scroll td, .scroll th { border-bottom: 1px solid var(--line); overflow-wrap: normal }
article { margin: .8rem 0 }
.error, .warning, .note { padding: .1rem .9rem; border-left: 4px solid var(--line) }
.error { border-color: var(--red) } .warning { border-color: var(--amber) }
.diff { table-layout: fixed; border: 1px solid var(--line) }
.diff td { position: relative; padding: 0 .6rem 0 1.4rem; white-space: pre-wrap }
.diff th, .hunk, .absent { background: var(--panel); color: var(--faint) }
.removed { background: var(--red-wash) } .added { background: var(--green-wash) }
.removed::before, .added::before { position: absolute; left: .4rem; content: "+" } .removed::before { content: "−" }
.timeline { display: flex; flex-wrap: wrap; gap: .8rem 1.6rem; padding: 0; list-style: none }
.step { position: relative; flex: 0 1 19rem; padding: .5rem .8rem; border: 1px solid var(--line);
  border-top: 4px solid var(--green); border-radius: 6px; background: var(--panel) }
.step + .step::before { position: absolute; left: -1.3rem; color: var(--faint); content: "→" }
.step ul { padding: 0; list-style: none } .step em { float: right; font-style: normal }
.hangs, .fails { border-color: var(--red); background: var(--red-wash) }
.hangs em, .fails em, .blocks { color: var(--red); font-weight: 600 }
.not-reached { border-style: dashed; border-top-color: var(--line); background: none; color: var(--faint) }
`;

/** An element's `data-for` lists its Applications as `ENVIRONMENT:NAME`, each an index into a menu. */
export const script = `
const form = document.querySelector("form");
form?.addEventListener("change", () => {
  const wanted = [form.environment.value, form.application.value];
  const matches = (tag) => tag.split(":").every((index, i) => wanted[i] === "" || wanted[i] === index);
  for (const element of document.querySelectorAll("[data-for]")) {
    element.hidden = element.dataset.for !== "" && !element.dataset.for.split(" ").some(matches);
  }
  for (const section of document.querySelectorAll("section")) {
    section.hidden = !section.querySelector("[data-for]:not([hidden])");
  }
});
`;
