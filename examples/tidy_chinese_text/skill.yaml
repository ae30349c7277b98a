name: tidy_chinese_text
version: 1.0.0
description: 整理中文排版：标点、全角字符和中英文空格。Fix Chinese punctuation and spacing. Use when publishing Chinese copy.
category: text
tags: [chinese, 中文, 排版, typography]
input_schema:
  type: object
  required: [text]
  additionalProperties: false
  properties:
    text: {type: string, minLength: 1, maxLength: 100000, description: 要整理的文字。The text to tidy.}
    add_spaces:
      type: boolean
      default: true
      description: 在汉字与字母、数字之间加空格。Put a space between Chinese and letters or digits.
output_schema:
  type: object
  required: [text, changed]
  properties:
    text: {type: string}
    changed: {type: boolean}
runtime_constraints: {timeout_ms: 2000, idempotent: true}
security_policy: {data_classification: public}
billing_metrics: {unit: per_call, base_cost_cents: 0.2}
examples:
  - input: {text: "新版App已上线,售价１２.５元.欢迎试用!"}
    output: {text: 新版 App 已上线，售价 12.5 元。欢迎试用！, changed: true}
