// The server writes dates; recent ones read better as "5 min ago".

const UNITS = [[86_400, "d"], [3600, "h"], [60, "min"]];
const RECENT_S = 7 * 86_400;

export function showAges(root) {
  for (const time of root.querySelectorAll("time[data-age]")) {
    const age = (Date.now() - Date.parse(time.dateTime)) / 1000;
    if (age < -60 || age > RECENT_S) continue;
    const [size, unit] = UNITS.find(([size]) => age >= size) ?? [];
    time.textContent = unit ? `${Math.floor(age / size)} ${unit} ago` : "just now";
  }
}
