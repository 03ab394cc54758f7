import prettier from "eslint-config-prettier";
import vue from "eslint-plugin-vue";
import typescript from "typescript-eslint";

export default [
  { ignores: ["src/api/schema.d.ts"] },
  ...typescript.configs.strict,
  ...vue.configs["flat/recommended"],
  prettier,
  { files: ["**/*.vue"], languageOptions: { parserOptions: { parser: typescript.parser } } },
  {
    rules: {
      "vue/no-v-html": "error", // what agents send stays text
      "vue/no-static-inline-styles": "error", // the content security policy would block them
      "vue/require-default-prop": "off",
    },
  },
];
