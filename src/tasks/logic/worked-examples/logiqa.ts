import { demonstrations } from "./example.js";

/** Model-written, problems and reasoning alike: none is from LogiQA. Any first few are balanced over the answers. */
export const LOGIQA_EXAMPLES = demonstrations([
  {
    context:
      "Last spring a town put brighter lamps along its river path. In the year that followed, thefts of bicycles from the path fell by half. The council concludes that the brighter lamps drove the thieves away.",
    question: "Which of the following, if true, most weakens the council's conclusion?",
    options: [
      "The new lamps cost more to run than the old lamps did.",
      "Thefts did not fall on paths that kept their old lamps.",
      "Most of the path's bicycle racks were removed last spring.",
      "Some residents find the new lamps too bright for comfort.",
    ],
    answer: "C",
    steps: [
      "The council infers a cause from a fall that followed the new lamps, so another cause at that time would weaken its case.",
      "Cost and comfort have no bearing on theft, and steady thefts on other paths support the council.",
      "With most racks gone there were fewer bicycles to steal, so thefts would have fallen without the lamps.",
    ],
  },
  {
    context:
      "A museum lends a painting only if the painting has been inspected this year. Every painting inspected this year has a new frame. None of the paintings in the east wing has a new frame.",
    question: "Which of the following must be true?",
    options: [
      "The museum lends no painting from the east wing.",
      "The museum lends every painting with a new frame.",
      "Every painting with a new frame has been inspected.",
      "Every painting outside the east wing has a new frame.",
    ],
    answer: "A",
    steps: [
      "A painting that is lent has been inspected this year, so it has a new frame.",
      "These conditions do not run backwards, and nothing says what frames the other wings have.",
      "No painting in the east wing has a new frame, so none of them is lent.",
    ],
  },
  {
    context:
      "A ferry company halved its fares in June. Its boats carried far more passengers that summer than the summer before, and its costs stayed the same. Yet the company made a smaller profit than the summer before.",
    question: "Which of the following, if true, best explains the smaller profit?",
    options: [
      "The extra passengers bought plenty of food on board.",
      "A rival ferry company went out of business that June.",
      "The weather was much finer than the summer before.",
      "The number of passengers rose by only sixty percent.",
    ],
    answer: "D",
    steps: [
      "Costs stayed the same, so a smaller profit means a smaller income.",
      "Food sales, the loss of a rival and fine weather would each tend to raise income.",
      "At half the fare, sixty percent more passengers pay only four fifths as much in all, so income from fares fell.",
    ],
  },
  {
    context:
      "Four talks, on bees, comets, dams and ferns, are given one after another. The talk on comets comes immediately after the talk on ferns. The talk on bees is neither first nor last. The talk on dams comes later than the talk on bees.",
    question: "Which of the following gives the order of the talks?",
    options: [
      "Bees, ferns, comets, dams",
      "Ferns, comets, bees, dams",
      "Ferns, bees, comets, dams",
      "Dams, bees, ferns, comets",
    ],
    answer: "B",
    steps: [
      "Bees cannot be first, and dams and comets each follow another talk, so ferns is first.",
      "Comets comes immediately after ferns, so comets is second.",
      "Dams comes later than bees, so bees is third and dams is last.",
    ],
  },
  {
    context:
      "A bakery plans to stop printing its weekly leaflet and to announce its offers only on its website. The owner argues that every customer who now reads the leaflet will still learn of the offers, since they will all read them on the website.",
    question: "Which of the following does the owner's argument assume?",
    options: [
      "The website costs less to run than the leaflet does.",
      "The offers will bring new customers to the bakery.",
      "Most customers would rather read a screen than paper.",
      "The readers of the leaflet are able to use the website.",
    ],
    answer: "D",
    steps: [
      "An assumption is something without which the argument fails.",
      "The argument can stand whatever the costs, the new customers or people's preferences may be.",
      "If some readers of the leaflet cannot use the website, they will not read the offers there, so the argument fails.",
    ],
  },
  {
    context:
      "A coach says: Every champion rower whom I have trained got up before six each morning. My new pupil gets up before six each morning. So she is sure to become a champion.",
    question: "Which of the following best describes the flaw in the coach's reasoning?",
    options: [
      "It takes a trait that champions share to be enough to make one.",
      "It attacks the character of those who would dispute its claim.",
      "It uses one key word in two different senses as it goes along.",
      "It assumes that what holds for a team holds for each member.",
    ],
    answer: "A",
    steps: [
      "The coach attacks nobody, changes the sense of no word and speaks of no team.",
      "The premise says that the champions rose early, not that all who rise early become champions.",
      "The conclusion needs the second claim, so the coach treats a shared habit as a guarantee.",
    ],
  },
  {
    context:
      "A skill swap is an arrangement in which two people each teach the other something, and no money changes hands.",
    question: "According to this definition, which of the following is a skill swap?",
    options: [
      "Noor teaches Emil to knit, and Emil mends her fence in return.",
      "Sana teaches Piet to swim, and Piet pays her for every lesson.",
      "Ravi teaches Lena to bake, and Lena teaches him to ski, all free.",
      "Yuna and Osk both learn to weld at a free class run by a college.",
    ],
    answer: "C",
    steps: [
      "The definition requires that each person teaches the other, and that nobody pays.",
      "Emil and Piet teach nothing, and Yuna and Osk do not teach each other.",
      "Ravi and Lena each teach the other without payment, so they meet both conditions.",
    ],
  },
  {
    context:
      "Tomato plants in one greenhouse were watered from below, and those in another from above. Fewer of the plants watered from below caught leaf mould. The grower concludes that watering from below helps to prevent leaf mould.",
    question: "Which of the following, if true, most strengthens the grower's conclusion?",
    options: [
      "The plants watered from below were of a variety that resists mould.",
      "The greenhouses were alike in climate, plant variety and plant count.",
      "Watering from below takes the grower less time than watering from above.",
      "Leaf mould attacks several other greenhouse crops besides tomatoes.",
    ],
    answer: "B",
    steps: [
      "The conclusion is stronger if other causes of the difference are ruled out.",
      "A resistant variety would be another cause, and the grower's time and other crops are beside the point.",
      "If the greenhouses were otherwise alike, the way of watering is the likeliest cause left.",
    ],
  },
]);
