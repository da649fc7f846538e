#pragma once

#include <string_view>

namespace topickeeper {

// The status page's only style sheet. Its Content-Security-Policy allows this text, by hash.
inline constexpr std::string_view status_style = R"css(
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --line: #dde1e7; --text: #1b2129;
  --dim: #5c6673; --good: #17753a; --warn: #8f5b00; --bad: #c0262d; --info: #1f62c4 }
@media (prefers-color-scheme: dark) {
  :root { --page: #0f1319; --card: #181e27; --line: #2c3440; --text: #e4e9f0;
    --dim: #97a2b0; --good: #56c97a; --warn: #e5b045; --bad: #ff8580; --info: #74adff }
}
body { margin: 0 auto; padding: 24px; max-width: 1080px; background: var(--page);
  color: var(--text); font: 14px/1.45 system-ui, sans-serif }
header { display: flex; flex-wrap: wrap; gap: 10px; align-items: center; margin-bottom: 16px }
header nav { margin-left: auto }
h1 { margin: 0 6px 0 0; font-size: 22px }
h2 { margin: 0 0 6px; font-size: 15px }
a { color: var(--info); margin-left: 12px }
code, pre { font: 12.5px/1.5 ui-monospace, monospace }
pre { margin: 0; white-space: pre-wrap }
section, dl div { background: var(--card); border: 1px solid var(--line); border-radius: 8px;
  padding: 12px 16px }
section { margin-top: 12px; overflow-x: auto }
section.problem { border-left: 4px solid var(--bad) }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(220px, 1fr)); gap: 12px;
  margin: 0 }
dt, th, small, .none { color: var(--dim); font-size: 12.5px; font-weight: normal }
dd { margin: 0; font-weight: 600 }
dd, pre, small { overflow-wrap: anywhere }
small { display: block; white-space: pre-wrap }
table { width: 100%; border-collapse: collapse }
th, td { padding: 6px 16px 6px 0; text-align: left; vertical-align: baseline }
td { border-top: 1px solid var(--line); max-width: 560px; overflow-wrap: break-word }
time, .badge { white-space: nowrap }
.none { margin: 6px 0 0 }
.badge { padding: 1px 9px; border: 1px solid; border-radius: 99px; font-size: 12px;
  font-weight: 600; color: var(--dim) }
.good { color: var(--good) } .warn { color: var(--warn) }
.bad { color: var(--bad) } .info { color: var(--info) }
svg { width: 200px; height: 8px; margin-right: 10px; border-radius: 4px;
  background: var(--line); fill: var(--info) }
td svg { width: 100px }
)css";

}  // namespace topickeeper
