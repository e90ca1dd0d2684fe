export const style = `
:root { color-scheme: light dark; --page: #fff; --ink: #1f2328; --faint: #59636e; --line: #d1d9e0; --panel: #f6f8fa;
  --red: #c11a28; --amber: #8a5c00; --green: #18732f; --violet: #7442d0; --blue: #0a5bc4;
  --red-wash: #ffebe9; --green-wash: #dafbe1; scroll-padding-top: 6.5rem }
@media (prefers-color-scheme: dark) {
  :root { --page: #0d1117; --ink: #e6edf3; --faint: #9ba5b0; --line: #3d444d; --panel: #161c24;
    --red: #ff8a82; --amber: #e3b341; --green: #56d364; --violet: #c29bff; --blue: #79b8ff;
    --red-wash: #3c181c; --green-wash: #12321d }
}
* { box-sizing: border-box }
[hidden] { display: none !important }
body { max-width: 76rem; margin: 0 auto; padding: 1.2rem 1.5rem 4rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 1.5rem; line-height: 1.25 }
h2 { display: inline; font-size: 1.1rem }
p, ol, ul, pre { margin: .4rem 0 }
a { color: var(--blue); text-decoration: none }
summary { cursor: pointer }
input, select, button { min-width: 0; padding: .2rem .4rem; font: inherit }
code, pre, .diff td { font: 13px/1.5 ui-monospace, monospace }
code { padding: .1em .3em; border-radius: 4px; background: #8882; font-size: .88em; font-weight: inherit }
pre { padding: .6rem 4.5rem .6rem .8rem; border-radius: 6px; background: var(--panel); white-space: pre-wrap }
.copyable { position: relative } .copyable button { position: absolute; top: .35rem; right: .35rem; font-size: 13px }
.pass { color: var(--green) } .warn { color: var(--amber) } .fail, .bad { color: var(--red) }
.incomplete, .unsure { color: var(--violet) } .bad { font-weight: 600 }
.faint, .count, th, .parts > summary { color: var(--faint) } .count { font-weight: 400 }

.bar { position: sticky; top: 0; z-index: 2; padding: .5rem 0; border-bottom: 1px solid var(--line); background: var(--page) }
form { display: flex; gap: .5rem 1rem } form label { display: flex; align-items: center; gap: .4rem; min-width: 0 }
form span { flex: none } select { max-width: 18rem } input { flex: 1 }
nav { display: flex; gap: 1.1rem; margin-top: .4rem; overflow-x: auto; font-size: 14px; white-space: nowrap }

section > details > summary { margin: 1.2rem 0 .5rem; padding-bottom: .25rem; border-bottom: 1px solid var(--line) }
.item { margin: .6rem 0 } .lines .item { margin: .15rem 0 }
.error, .warning, .note, .unchecked { padding: .1rem .9rem; border-left: 4px solid var(--line) }
.error { border-color: var(--red) } .warning { border-color: var(--amber) } .unchecked { border-color: var(--violet) }
.parts { margin-left: 1rem } .parts > summary { font-size: 14px } .part { margin: .2rem 0 }
.split > .whole, .split > .parts > summary { display: none } .split > .parts { margin: 0 }

.scroll { overflow: auto; max-height: 28rem }
table { width: 100%; border-collapse: collapse }
th, td { padding: .3rem .6rem; text-align: left; vertical-align: top }
.scroll td, .scroll th { border-bottom: 1px solid var(--line); overflow-wrap: normal }
.scroll th { position: sticky; top: 0; background: var(--page) }

.patch { margin: .4rem 0; border: 1px solid var(--line) }
.diff { table-layout: fixed } .diff td { padding: 0 }
.diff div { position: relative; min-height: 1.5em; padding: 0 .6rem 0 1.4rem; white-space: pre-wrap }
.diff th, .hunk, .diff td:empty { background: var(--panel); color: var(--faint) }
.removed { background: var(--red-wash) } .added { background: var(--green-wash) }
.removed::before, .added::before { position: absolute; left: .4rem; content: "+" } .removed::before { content: "−" }

.timeline { display: flex; flex-wrap: wrap; align-items: flex-start; gap: .8rem 1.6rem; padding: 0; list-style: none }
.step { position: relative; flex: 0 1 19rem; padding: .5rem .8rem; border: 1px solid var(--line);
  border-top: 4px solid var(--green); border-radius: 6px; background: var(--panel) }
.step + .step::before { position: absolute; left: -1.3rem; color: var(--faint); content: "→" }
.step ul { padding: 0; list-style: none } .step em { float: right; font-style: normal }
.hangs, .fails { border-color: var(--red); background: var(--red-wash) }
.hangs em, .fails em, .blocks { color: var(--red); font-weight: 600 }
.may-stop { border-color: var(--amber) } .may-stop em { color: var(--amber); font-weight: 600 }
::highlight(found) { background: #fd0; color: #000 }
.not-reached { border-style: dashed; border-top-color: var(--line); background: none; color: var(--faint) }

@media (max-width: 44rem) {
  :root { scroll-padding-top: 8.5rem }
  body { padding: .8rem .8rem 4rem } h1 { font-size: 1.2rem } header p { font-size: 14px }
  form { flex-wrap: wrap; gap: .3rem .6rem; font-size: 14px } form label { flex: 1 1 0 } select { flex: 1; width: 0 }
  form span { font-size: 12px } input { flex-basis: 100%; font-size: 16px }
  pre { padding: 2.2rem .8rem .6rem; overflow-x: auto; white-space: pre }
  thead, .again { display: none !important }
  .scroll tr { display: block; padding: .4rem 0; border-bottom: 1px solid var(--line) }
  .scroll td { display: block; padding: 0 0 0 6.5rem; border: 0; overflow-wrap: anywhere }
  .scroll td::before { float: left; margin-left: -6.5rem; color: var(--faint); font-weight: 400; content: attr(data-column) }
  .scroll { max-height: none } .diff td { display: block; font-size: 12px }
  .diff, .diff tbody, .diff tr { display: block }
  .step { flex-basis: 100% } .step + .step::before { content: none }
}
`;
