seeds:
  - name: budget
    description: Net sales that the board has approved, by month and channel. Finance owns the figures.
    config:
      column_types: {month: date, channel: text, amount: numeric}
  - name: channels
    description: Every channel that an order can come through.
    config:
      column_types: {channel: text, channel_name: text, channel_group: text}
  - name: refund_reasons
    description: Customer Care's codes, and who bears each.
    config:
      column_types: {reason: text, description: text, at_fault: text}
  - name: carrier_terms
    description: The days from shipping to delivery that each contract promises.
    config:
      column_types: {carrier: text, carrier_name: text, promised_days: integer}
