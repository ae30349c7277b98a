# Cases beyond each skill's own examples. Each gives either a refusal's code or the output.
add_business_days:
  - input: {start: "2026-03-09", days: -1}
    output: {date: "2026-03-06", weekday: friday, calendar_days: -3}
  - input: {start: "2026-03-05", days: 1, weekend: [friday, saturday]}
    output: {date: "2026-03-08", weekday: sunday, calendar_days: 3}
  - {input: {start: "9999-12-30", days: 5}, refusal: BAD_DATE}
check_experiment:
  - input: {control: {visitors: 100, conversions: 50}, variant: {visitors: 100, conversions: 50}}
    output: {winner: undecided, p_value: 1, difference: 0, interval: [-0.1386, 0.1386]}
  - {input: {control: {visitors: 9, conversions: 0}, variant: {visitors: 9, conversions: 0}}, refusal: TOO_LITTLE_DATA}
  - {input: {control: {visitors: 9, conversions: 10}, variant: {visitors: 9, conversions: 0}}, refusal: IMPOSSIBLE_RATE}
compare_texts:
  - {input: {before: "one\r\ntwo", after: " one two"}, output: {similarity: 1, changes: []}}
find_duplicates:
  - {input: {names: [Ltd, Inc, "?", "!"]}, output: {groups: []}}
find_meeting_times:
  - {input: {date: "2026-06-10", zones: [Asia/Tokyo, America/New_York]}, refusal: NO_OVERLAP}
  - {input: {date: "2026-06-10", zones: [Europe]}, refusal: UNKNOWN_ZONE}
  - {input: {date: "0001-01-01", zones: [Asia/Tokyo]}, refusal: BAD_DATE}
loan_schedule:
  - input: {principal: "1", annual_rate_percent: 0, months: 3}
    output:
      monthly_payment: "0.33"
      total_interest: "0.00"
      schedule:
        - {month: 1, payment: "0.33", interest: "0.00", balance: "0.67"}
        - {month: 2, payment: "0.33", interest: "0.00", balance: "0.34"}
        - {month: 3, payment: "0.34", interest: "0.00", balance: "0.00"}
  - {input: {principal: "1.00", annual_rate_percent: 0, months: 600}, refusal: TERM_TOO_LONG}
plan_reply:
  - {input: {message: "Why?", received_on: "2026-04-02"}, output: {queue: general, priority: normal, resolve_by: "2026-04-07"}}
  - {input: {message: " ", received_on: "2026-04-02"}, refusal: EMPTY_TICKET}
profile_csv:
  - input: {table: "\uFEFFpostcode;note\r\n01234;\r\n\r\n10115;\r\n", delimiter: ";"}
    units: 2
    output:
      rows: 2
      columns:
        - {name: postcode, type: text, missing: 0, distinct: 2}
        - {name: note, type: empty, missing: 2, distinct: 0}
  - {input: {table: "a,b\n1\n"}, refusal: BAD_CSV}
  - {input: {table: "a\n\"open\n"}, refusal: BAD_CSV}
  - {input: {table: "a,b\n"}, refusal: NO_ROWS}
redact_personal_data:
  - input: {text: "请联系a@example.com或(202) 555-0143", kinds: [email]}
    output: {text: "请联系[EMAIL]或(202) 555-0143", masked: {email: 1}}
retrieve_knowledge:
  - {input: {query: zeppelin}, output: {passages: []}}
  - {input: {query: "What is it?"}, refusal: NO_KEYWORDS}
split_amount:
  - input: {amount: "-10", weights: {a: 1, b: 2, c: 0}, decimals: 0}
    output: {shares: {a: "-3", b: "-7", c: "0"}}
  - {input: {amount: "1.005", weights: {a: 1}}, refusal: TOO_PRECISE}
  - {input: {amount: "1", weights: {a: 0}}, refusal: NO_WEIGHT}
tidy_chinese_text:
  - {input: {text: 请看报告.pdf, add_spaces: false}, output: {text: 请看报告.pdf, changed: false}}
  - {input: {text: Hello.}, refusal: NO_CHINESE}
triage_ticket:
  - input: {message: "My card was stolen. Refund the payment.", plan: free}
    output: {queue: security, priority: urgent, reply_within_hours: 1, signals: [stolen]}
  - {input: {message: "???"}, refusal: EMPTY_TICKET}
