// The parts of the page that never change.

function start() {
  for (const id of ["name", "facts", "headline", "basis"]) $(`#${id}`).textContent = data[id];
  for (const note of data.notes) append($("#notes"), "li", `Note: ${note}`);
  for (const element of document.querySelectorAll(".for-dataset")) element.hidden = !data.manifest;
  fillPruning();
  fillAdvice();
  fillColumns();
  if (data.extent) {
    new Picture();
  } else {
    $("#picture").textContent = "No coordinates were found, so there is no map.";
    if (data.manifest) new Files(data.manifest, []);
  }
}

function fillPruning() {
  const compared = data.layouts.length > 1;
  appendRow($("#pruning"), "th", compared ? ["window", "before", "after", "gain"] : ["window", "fetched"]);
  for (const p of data.pruning) {
    const row = append($("#pruning"), "tr");
    const cell = (text, detail) => append(append(row, "td", `${text} `), "small", detail);
    cell(p.window, distance(p.metres));
    for (const cost of compared ? [p.input_order, p] : [p]) {
      cell(size(cost.bytes), `in ${cost.row_groups.toFixed(1)} groups`);
    }
    if (compared) append(row, "td", times(p.input_order.bytes / p.bytes), "gain");
  }
  $("#means").hidden = data.pruning.length === 0;
  const paged = data.pruning.filter((p) => p.bytes_with_page_index);
  const prices = paged.map((p) => `${size(p.bytes_with_page_index)} for a ${p.window}`);
  $("#paged").textContent = `With the page index${compared ? ", after" : ""}: ${prices.join(", ")}.`;
  $("#paged").hidden = paged.length === 0;
}

function fillAdvice() {
  const { advice } = data;
  const section = $("#advice");
  section.hidden = !advice;
  if (!advice) return;
  for (const problem of advice.problems ?? []) append(section, "p", problem);
  if (advice.reason) append(section, "p", `Nothing to do. ${advice.reason}`);
  if (advice.command) append(section, "pre", advice.command);
  if (advice.gain) append(section, "p", `A street-sized query should then fetch about ${times(advice.gain)} less.`);
}

function fillColumns() {
  const columns = [...data.columns].sort((a, b) => b.bytes - a.bytes);
  for (const column of columns) {
    const row = append($("#columns"), "tr");
    append(row, "td", column.name);
    append(row, "td", column.type, "type").title = column.type;
    const bar = append(append(row, "td", "", "share"), "div", "", "bar");
    bar.style.width = `${(100 * column.bytes) / columns[0].bytes}%`;
    append(row, "td", size(column.bytes), "size");
  }
}
