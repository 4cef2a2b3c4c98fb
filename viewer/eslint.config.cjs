const { configs } = require("@eslint/js");

module.exports = [
  configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "no-undef": "off", // The type checker knows the browser's names.
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-globals": [
        "error",
        { name: "MessageChannel", message: "Firefox never frees one that is left open: use a timer." },
      ],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names from a scenario must stay text: use make() or write().",
        })),
      ],
    },
  },
];
