# SPDX-License-Identifier: GPL-2.0
root: true
extends: eslint:recommended
env: {browser: true, es6: true}
parserOptions: {ecmaVersion: 2022}
globals: {BigInt: readonly, globalThis: readonly}
rules:
  eqeqeq: [error, smart]
  no-eval: error
  no-implied-eval: error
