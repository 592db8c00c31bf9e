/** Texts on which tokenizers tend to differ. */
export const SAMPLES = [
  "The quick brown fox jumps over the lazy dog.",
  "####\n# Question:\nWhat is the sum of 791763 and 819982?\n# Reasoning:\n1. Ones: 3 + 2 = 5.\nAnswer:",
  "7 42 365 1024 98765 1234567890 3.14159 1,250,000.50 -17 +8 1e-9 50% $3 2/3 x2 4th",
  "I'm sure they've said it's Bob's; DON'T think she'LL go, 'tis 'odd'.",
  " leading,  double,   triple and trailing spaces ",
  "tab\tline\nblank\n\n\nwindows\r\n \n  indented\n\t\tend\n",
  "for (let i = 0; i < n; i++) { total += a[i] ** 2; } // snake_case camelCase",
  String.raw`\boxed{12} $\frac{a}{b}$ **bold** <<blank>> ... ?!?! ---- ==== "quoted"`,
  "Größe, déjà vu, naïve, cafe\u0301, ﬁne, señor, Łódź",
  "Привет, мир. Γειά σου. مرحبا بالعالم. नमस्ते दुनिया.",
  "数学の問題です。答案是42。안녕하세요",
  "3 × 4 ÷ 2 − 1 ≈ ½ ² → ∞ “curly” — dash\u00a0nbsp 🙂 👍🏽",
];
