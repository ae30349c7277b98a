# What a reader should get for each query. "first" leads the results, "finds" are among them,
# "omits" are not, and "nothing" means there are none.
skills:
  - {name: send_invoice, description: Email an invoice to a customer., category: finance}
  - name: invoice_sender_report
    description: "Send invoice statistics: who sends invoices, and how many invoices were sent."
    tags: [send, invoice]
  - {name: parseHTTPDate, description: Read a timestamp from a header.}
  - {name: shorten_links, description: Make long URLs short.}
  - name: translate
    title: Translator
    description: Translate a text between languages.
    parameters: target The language to write. swedish portuguese
  - {name: detect_language, description: Say which language a text is written in., examples: "translate this"}
  - {name: book_room, description: Reserve a meeting room for a time., tags: [calendar]}
  - {name: bookkeeping, description: Post a journal entry., category: finance}
  - {name: cafe_menu, description: Today's menu at the café.}
  - {name: sha256, description: Hash a file., examples: quarterly.pdf}
  - {name: mount_volume, description: Mount a disk.}
  - {name: count_rows, description: Count the rows of a table.}
  - {name: order_status, description: 查询订单的物流状态}
  - {name: refund, description: 为订单申请退款}
  - {name: tax_rate, description: 查询增值税率}
  - {name: how-to, description: Step-by-step guides.}
queries:
  - {why: an exact name beats more mentions, query: send_invoice, first: send_invoice}
  - {why: a name in other case and marks, query: " Send Invoice ", first: send_invoice}
  - {why: a name made of stop words, query: how-to, first: how-to}
  - {why: stems, query: reserving rooms, first: book_room}
  - {why: camel case, query: http date, first: parseHTTPDate}
  - {why: a plural acronym, query: url, first: shorten_links}
  - {why: letters and digits, query: SHA-256 checksum, first: sha256}
  - {why: tags, query: calendar, first: book_room}
  - {why: categories, query: finance, finds: [send_invoice, bookkeeping]}
  - {why: enum values, query: swedish, first: translate}
  - {why: examples, query: quarterly, first: sha256}
  - {why: a name outweighs an example, query: translating, first: translate, finds: [detect_language]}
  - {why: accents, query: CAFÉ, first: cafe_menu}
  - {why: full-width letters, query: ｈａｓｈ, first: sha256}
  - {why: a prefix, query: transl, first: translate}
  - {why: a prefix longer than the stem, query: reservi meeti, first: book_room}
  - {why: a prefix that is a stop word, query: in, finds: [send_invoice]}
  - {why: a whole word beats a prefix, query: book, first: book_room, finds: [bookkeeping]}
  - {why: swapped letters, query: invocie, finds: [send_invoice]}
  - {why: a wrong first letter, query: kalendar, first: book_room}
  - {why: two slips in a long word, query: timestmap heder, first: parseHTTPDate}
  - {why: a real word is not a typo, query: count, first: count_rows, omits: [mount_volume]}
  - {why: a number is not a typo, query: "2560", nothing: true}
  - {why: a sentence, query: "Could you please reserve us a room for Tuesday's meeting?", first: book_room}
  - {why: a sentence with a typo, query: "I'd like this letter tranlsated for my Swedish landlord", first: translate}
  - {why: a Chinese word, query: 退款, first: refund, omits: [order_status]}
  - {why: a Chinese sentence, query: 请帮我查一下订单的物流, first: order_status}
  - {why: one Chinese character, query: 税, first: tax_rate}
  - {why: a Chinese word that shares one character, query: 税款, finds: [tax_rate, refund]}
  - {why: mixed scripts, query: 计算hash, first: sha256}
  - {why: only stop words, query: what is the, nothing: true}
  - {why: only marks, query: "*?%_", nothing: true}
  - {why: no query, query: "", nothing: true}
  - {why: no match, query: zeppelin, nothing: true}
