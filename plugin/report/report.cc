#include <uqdeeponet/plugin/files/markup.h>
#include <uqdeeponet/plugin/files/whole_file.h>
#include <uqdeeponet/plugin/report/gnuplot.h>
#include <uqdeeponet/plugin/report/report.h>
#include <uqdeeponet/surrogate/base/capture_error.h>

#include <format>

namespace UQDeepONet {
namespace {

const char *const page_start = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.45 system-ui, sans-serif; color: #202020; background: white; max-width: 1120px; margin: 1.5em auto; padding: 0 1em }
h1 { font-size: 1.5em; overflow-wrap: anywhere }
h2 { font-size: 1.1em; margin: 0 }
th { text-align: left; padding-right: 1.5em; vertical-align: top; white-space: nowrap }
.verdict { border-left: 6px solid #009e73; background: #f4f6f7; padding: 0.6em 1em }
.poor { border-color: #d55e00 }
main { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(460px, 100%), 1fr)); gap: 1.5em; margin: 1.5em 0 }
figure { margin: 0 }
figure.wide { grid-column: 1 / -1 }
figure p { color: #505050; font-size: 0.9em; margin: 0.2em 0 }
img { max-width: 100% }
pre { overflow-x: auto }
</style>
)";

std::string verdict(const Summary &summary) {
  const std::vector<std::string> remedies = summary.remedies();
  std::string html = std::format("<section class=\"verdict{}\">\n<h2>{}</h2>\n<table>\n",
                                 remedies.empty() ? "" : " poor", escaped(summary.verdict()));
  for (const auto &[label, content] : summary.rows())
    html += std::format("<tr><th>{}</th><td>{}</td></tr>\n", escaped(label), escaped(content));
  html += "</table>\n";
  for (const std::string &remedy : remedies)
    html += "<p>" + escaped(remedy) + "</p>\n";
  return html + "</section>\n";
}

std::string figures(const Findings &findings) {
  Gnuplot plots;
  std::vector<Caption> captions = plot_statistics(findings, plots);
  for (Caption &caption : plot_cases(findings, plots))
    captions.push_back(std::move(caption));
  const std::vector<std::string> pictures = plots.draw();
  std::string html;
  for (std::size_t i = 0; i < captions.size(); ++i)
    html += std::format("<figure{}><figcaption><h2>{}</h2><p>{}</p></figcaption><img alt=\"{}\" "
                        "src=\"data:image/png;base64,{}\"></figure>\n",
                        captions[i].is_wide ? " class=\"wide\"" : "", escaped(captions[i].heading),
                        escaped(captions[i].explanation), escaped(captions[i].heading),
                        base64(pictures[i]));
  return html;
}

} // namespace

void write_report(const Findings &findings, Progress &progress) {
  std::string pictures;
  if (auto plotted = capture_error([&] { return figures(findings); }))
    pictures = std::move(*plotted);
  else {
    progress.begin("The report has no figures: " + plotted.error(), 0);
    pictures = "<p>There are no figures: " + escaped(plotted.error()) + "</p>\n";
  }
  const Problem &problem = findings.problem;
  const std::string title = "Surrogate report: " + escaped(problem.settings.output_directory);
  write_text(problem.output_directory() / "report.html",
             std::format("{}<title>{}</title>\n"
                         "</head>\n"
                         "<body>\n"
                         "<h1>{}</h1>\n"
                         "{}<main>\n"
                         "{}</main>\n"
                         "<details><summary>Parameters, on {}</summary><pre>{}</pre></details>\n"
                         "</body>\n"
                         "</html>\n",
                         page_start, title, title, verdict(findings.summary), pictures,
                         escaped(findings.summary.hardware), escaped(problem.parameter_text)));
}

} // namespace UQDeepONet
