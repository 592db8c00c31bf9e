import { demonstrations } from "./example.js";

const asking = (statement: string) => ({
  question: `Based on the above information, is the following statement true, false, or uncertain? ${statement}`,
  options: ["True", "False", "Uncertain"],
});

/** Model-written, problems and reasoning alike: none is from FOLIO. Any first few are balanced over the answers. */
export const FOLIO_EXAMPLES = demonstrations([
  {
    context:
      "Every lighthouse keeper can row a boat. No one who can row a boat is afraid of water. Everyone who lives in the north cottage is a lighthouse keeper. Maren lives in the north cottage.",
    ...asking("Maren is not afraid of water."),
    answer: "A",
    steps: [
      "Maren lives in the north cottage, so she is a lighthouse keeper.",
      "Every lighthouse keeper can row a boat, so Maren can row a boat.",
      "No one who can row a boat is afraid of water, so Maren is not afraid of water.",
    ],
  },
  {
    context:
      "All cellos in the workshop are made of maple. Some things made of maple are over a century old. Everything over a century old is insured. The Wren is a cello in the workshop.",
    ...asking("The Wren is insured."),
    answer: "C",
    steps: [
      "The Wren is a cello in the workshop, so it is made of maple.",
      "Some things made of maple are over a century old, but the Wren need not be one of them.",
      "An old, insured Wren fits the premises, and so does a new, uninsured one.",
    ],
  },
  {
    context:
      "Every parcel at the depot goes either by rail or by van. Nothing fragile goes by rail. Every parcel that goes by van has a green label. Idris's parcel is at the depot, and it is fragile.",
    ...asking("Idris's parcel goes by rail or lacks a green label."),
    answer: "B",
    steps: [
      "Idris's parcel is fragile, so it does not go by rail.",
      "It is at the depot and does not go by rail, so it goes by van.",
      "It goes by van, so it has a green label.",
      "The parcel neither goes by rail nor lacks a green label.",
    ],
  },
  {
    context:
      "If the orchard has a late frost, the pear harvest is small. If the pear harvest is small, the press stays closed or the price of cider rises. The orchard does not have a late frost. The price of cider rises.",
    ...asking("The pear harvest is not small."),
    answer: "C",
    steps: [
      "There is no late frost, so the first premise says nothing about the size of the harvest.",
      "The price of cider rises, so the second premise holds whatever the size of the harvest.",
      "The harvest could be large, or it could be small for some reason other than frost.",
    ],
  },
  {
    context:
      "Everyone in the chess club takes Latin or Greek. Everyone who takes Latin owns a dictionary. Everyone who takes Greek sings in the choir or owns a dictionary. No one in the chess club sings in the choir. Tobin is in the chess club.",
    ...asking("Tobin does not own a dictionary."),
    answer: "B",
    steps: [
      "Tobin is in the chess club, so he takes Latin or Greek, and he does not sing in the choir.",
      "If he takes Latin, he owns a dictionary.",
      "If he takes Greek, then since he does not sing in the choir, he owns a dictionary.",
      "In both cases Tobin owns a dictionary.",
    ],
  },
  {
    context:
      "Some moths in the valley fly by day. All moths that fly by day are brightly coloured. Every brightly coloured moth tastes bitter. Some moths in the valley are not brightly coloured.",
    ...asking("Some moths in the valley taste bitter."),
    answer: "A",
    steps: [
      "At least one moth in the valley flies by day.",
      "That moth flies by day, so it is brightly coloured.",
      "It is brightly coloured, so at least one moth in the valley tastes bitter.",
    ],
  },
  {
    context:
      "Every bridge that carries trams is made of steel. No bridge made of steel was built before 1850. Otter Bridge is a bridge in Quillford and was built before 1850. Some bridges in Quillford carry trams.",
    ...asking("All bridges in Quillford carry trams."),
    answer: "B",
    steps: [
      "Otter Bridge was built before 1850, so it is not made of steel.",
      "Every bridge that carries trams is made of steel, so Otter Bridge does not carry trams.",
      "Otter Bridge is in Quillford, so at least one bridge in Quillford does not carry trams.",
    ],
  },
  {
    context:
      "Every poem in the anthology is a sonnet or a ballad. All sonnets have fourteen lines. Every ballad in the anthology has been set to music. Salt Road is a poem in the anthology.",
    ...asking("If Salt Road has not been set to music, then it has fourteen lines."),
    answer: "A",
    steps: [
      "Salt Road is a poem in the anthology, so it is a sonnet or a ballad.",
      "If it has not been set to music, it is not a ballad.",
      "In that case it is a sonnet, so it has fourteen lines.",
    ],
  },
]);
