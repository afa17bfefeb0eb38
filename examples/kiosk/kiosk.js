// Nothing here knows about gestures.

const PLANETS = [
  ["Mercury", "88 days", "The smallest planet has almost no air to keep its heat, so its days roast and its nights freeze."],
  ["Venus", "225 days", "Under its clouds it is hot enough to melt lead. It spins backwards, and takes longer to turn than to circle the Sun."],
  ["Earth", "365 days", "The one world known to have life. Water covers seven tenths of it."],
  ["Mars", "687 days", "Rust makes it red. Its tallest volcano is more than twice as high as Everest."],
  ["Jupiter", "12 years", "It outweighs all the other planets together, twice over. Its red spot is a storm as wide as Earth."],
  ["Saturn", "29 years", "Its rings are countless pieces of ice, from specks of dust to boulders as big as houses."],
  ["Uranus", "84 years", "It lies on its side, so each pole has 42 years of daylight and then 42 of night."],
  ["Neptune", "165 years", "It was found by calculation before anyone knew it for a planet, and has the fastest winds of all."],
];
const PHASES = [
  "New moon", "Waxing crescent", "First quarter", "Waxing gibbous",
  "Full moon", "Waning gibbous", "Last quarter", "Waning crescent",
];

const $ = (selector, within = document) => within.querySelector(selector);

for (const [name, year, story] of PLANETS) {
  const card = $("template").content.firstElementChild.cloneNode(true);
  card.id = name.toLowerCase();
  $(".planet", card).classList.add(card.id);
  $("strong", card).textContent = name;
  $(".year", card).textContent = `Circles the Sun in ${year}`;
  card.onclick = () => {
    $("dialog .planet").className = `planet ${card.id}`;
    $("dialog h2").textContent = name;
    $("dialog p").textContent = story;
    $("dialog").showModal();
  };
  $("#gallery").append(card);
}

// For those who cannot drag.
$("#more").onclick = () => {
  const { scrollLeft, scrollWidth, clientWidth } = $("#gallery");
  const atEnd = scrollLeft + clientWidth >= scrollWidth - 1;
  $("#gallery").scrollTo({ left: atEnd ? 0 : scrollLeft + 0.85 * clientWidth, behavior: "smooth" });
};

function showMoon() {
  const { valueAsNumber: day, max } = $("#day");
  const turn = day / max;
  const edge = Math.cos(2 * Math.PI * turn);
  const waxing = turn < 0.5;
  // The night is bounded by one half of the rim, and by half an ellipse.
  const [rim, bulge] = [waxing ? 0 : 1, waxing === edge > 0 ? 0 : 1];
  $("#night").setAttribute("d", `M0 -1A1 1 0 0 ${rim} 0 1A${Math.abs(edge).toFixed(3)} 1 0 0 ${bulge} 0 -1`);
  $("#age").textContent = `Day ${Math.round(day)}`;
  $("#phase").textContent = PHASES[Math.round(turn * PHASES.length) % PHASES.length];
  $("#lit").textContent = `${Math.round(50 * (1 - edge))}% of the face that we see is lit`;
}

$("#day").oninput = showMoon;
showMoon();
