# Earlier questions about figures. Their periods are ones that a complaint is unlikely to ask about.
- subject: "Last weekend"
  folder: Archive
  letters:
    - by: CHIEF
      day: 2025-09-30
      text: |
        Stores, Saturday and Sunday together. One number please.
    - by: desk
      day: 2025-09-30
      text: |
        {{ STORE_SALES("09-27", "09-28") }} in net sales, on {{ RECEIPTS("09-27", "09-28") }} receipts.
    - by: CHIEF
      day: 2025-09-30
      text: |
        That's two numbers. Thank you.
- subject: "How did the September code do?"
  folder: Archive
  letters:
    - by: MARKETING
      day: 2025-10-01
      text: |
        I'm putting slides together for Thursday and would love to say something nice about SEP25-10! What did we give
        away in its first five days? And is that online only or everything?
    - by: desk
      day: 2025-10-01
      text: |
        From September 6 through 10 it took {{ DISCOUNTS("09-06", "09-10", promo_code="SEP25-10") }} off. That's
        everything, stores included. The promotions report has the rest of the run if you want it.
- subject: "Q3 sales tax, Pacific"
  folder: Archive
  letters:
    - by: ACCOUNTANT
      day: 2025-10-02
      text: |
        For the quarterly filing workpapers I need tax collected in the Pacific region, July 1 through September 20 (I
        have the last ten days already). Gross of refunds, please. I net those on a separate line.
    - by: desk
      day: 2025-10-02
      text: |
        Collected: {{ SALES_TAX("07-01", "09-20", region="Pacific") }}. Nothing is netted off. It covers the Portland
        and Seattle stores as well as online orders to that region.
    - by: ACCOUNTANT
      day: 2025-10-03
      text: |
        Ties to my schedule. Filed under C-4.
- subject: "overland lates"
  folder: Archive
  letters:
    - by: LOGISTICS
      day: 2025-10-03
      text: |
        got a call with overland monday. how many late parcels sept 10 to 24, and out of how many
    - by: desk
      day: 2025-10-03
      text: |
        {{ LATE_PARCELS("09-10", "09-24", carrier="overland") }} late of
        {{ PARCELS("09-10", "09-24", carrier="overland") }} delivered. Late means more than the six days in the
        contract, so day six itself is on time.
    - by: LOGISTICS
      day: 2025-10-06
      text: |
        they tried to tell me weekends dont count. read them the contract. good call
- subject: "Wrong-size refunds"
  folder: Archive
  letters:
    - by: SUPPORT
      day: 2025-10-06
      text: |
        My team has a feeling that they spend half their lives on sizing, and I'd like to go to Buying with something
        better than a feeling. Could you tell me what we refunded for wrong size from September 3 to the end of the
        month, next to the total for all reasons?
    - by: desk
      day: 2025-10-07
      text: |
        Wrong size was {{ REFUNDS("09-03", "09-30", reason="wrong_size") }}, out of {{ REFUNDS("09-03", "09-30") }} in
        all. Both are before tax and by the day the refund was made. The split by reason is attached.
      attached:
        refund-reasons.csv: >
          SELECT reason, count(*) AS refunds, sum(amount) AS amount FROM refunds WHERE counts AND day BETWEEN
          '2025-09-03' AND '2025-09-30' GROUP BY 1 ORDER BY 1
    - by: SUPPORT
      day: 2025-10-07
      text: |
        So not half, then. Perhaps those calls just take the longest. Thank you for humoring me.
- subject: "No payout for Sunday or Monday?"
  folder: Archive
  letters:
    - by: TREASURER
      day: 2025-10-07
      text: |
        The payouts report stops at Saturday the 4th. Should I be chasing the provider?
    - by: desk
      day: 2025-10-07
      text: |
        No need. It's by the day of the takings, and they pay two days later, so Sunday's lands today and loads
        tonight. Saturday's was {{ PAYOUTS("10-04") }}.
    - by: TREASURER
      day: 2025-10-07
      text: |
        I wrote that handbook page myself. Please delete this thread.
- subject: "Paddling, end of season"
  folder: Archive
  letters:
    - by: MERCHANDISER
      day: 2025-10-08
      text: |
        I'm trying to decide how early to wind down Paddling next year. My theory is that we hold the range about
        three weeks too long, but I've had that theory before and been wrong. Could I have units by month for this
        year so far? A file is fine, I'll only pivot it anyway.
    - by: desk
      day: 2025-10-08
      text: |
        Attached, January through September, all channels. September alone was
        {{ UNITS_SOLD("09-01", "09-30", category="Paddling") }} units.
      attached:
        paddling-units.csv: >
          SELECT strftime(day, '%Y-%m') AS month, sum(quantity) AS units FROM lines WHERE counts AND category =
          'Paddling' AND day BETWEEN '2025-01-01' AND '2025-09-30' GROUP BY 1 ORDER BY 1
- subject: "Boulder vs Salt Lake"
  folder: Archive
  letters:
    - by: RETAIL
      day: 2025-10-09
      text: |
        The two managers have a bet on the first eight days of October. Loser buys lunch. Give me both and I'll break
        the news.
    - by: desk
      day: 2025-10-09
      text: |
        Boulder {{ STORE_SALES("10-01", "10-08", store_code="BOU") }}, Salt Lake City
        {{ STORE_SALES("10-01", "10-08", store_code="SLC") }}. Net sales, with voids left out. The desk accepts a
        share of the lunch.
- subject: "App numbers for the agency"
  folder: Archive
  letters:
    - by: ONLINE
      day: 2025-10-10
      text: |
        They want app orders and app sales for Sep 15 to Oct 3, for a before-and-after on the new checkout. Totals
        only, nothing with customers in it.
    - by: desk
      day: 2025-10-10
      text: |
        {{ ORDERS("09-15", "10-03", channel="app") }} orders and {{ SALES("09-15", "10-03", channel="app") }} in net
        sales. Cancelled orders and Dmitri's test accounts are excluded.
    - by: ONLINE
      day: 2025-10-10
      text: |
        Perfect, forwarding.
- subject: "Revenue and net sales in the board pack"
  folder: Archive
  letters:
    - by: CONTROLLER
      day: 2025-10-13
      text: |
        A director has asked why page 2 and page 5 show different totals for the third quarter. I know why, but I
        would like the bridge from you so that it agrees with the warehouse to the cent.
    - by: desk
      day: 2025-10-13
      text: |
        July 1 through September 30:

          Net sales        {{ SALES("07-01", "09-30") }}
          Plus shipping    {{ SHIPPING("07-01", "09-30") }}
          Less refunds     {{ REFUNDS("07-01", "09-30") }}
          Revenue          {{ REVENUE("07-01", "09-30") }}

        The first line is sales as the trading pages show it, and the last is yours.
    - by: CONTROLLER
      day: 2025-10-14
      text: |
        Thank you. It will go in as a footnote, where I expect it to be ignored until the same question next quarter.
- subject: "Bergwerk spend before I fly out"
  folder: Archive
  letters:
    - by: BUYER
      day: 2025-10-14
      text: |
        Seeing them next week. What have we taken from them this year through September, in dollars? Units too.
    - by: desk
      day: 2025-10-14
      text: |
        {{ PURCHASES("01-01", "09-30", supplier_code="bergwerk") }} for
        {{ UNITS_RECEIVED("01-01", "09-30", supplier_code="bergwerk") }} units. Each delivery is at the rate of the
        day it arrived, so their own total in euros won't convert to exactly this.
- subject: "Sales by manager, for reviews"
  folder: Archive
  letters:
    - by: PERSONNEL
      day: 2025-10-15
      text: |
        Several stores change managers this fall, and I want to be fair to both people when bonus time comes. If
        someone takes over on a Wednesday, whose Wednesday is it?
    - by: desk
      day: 2025-10-15
      text: |
        The new manager's. The outgoing one is credited through Tuesday, and no day is ever counted for both. The
        stores report splits a period by manager by itself.
    - by: PERSONNEL
      day: 2025-10-15
      text: |
        That matches how payroll does it, which is a pleasant surprise.
- subject: "Newsletter tool says more new customers than you do"
  folder: Archive
  letters:
    - by: MARKETING
      day: 2025-10-16
      text: |
        It's showing a different number for October 1 to 10 than the report, and naturally I prefer whichever is
        bigger. Which one can I put my name to?
    - by: desk
      day: 2025-10-16
      text: |
        Ours is {{ NEW_CUSTOMERS("10-01", "10-10") }}. The tool counts sign-ups, and we count first orders, which is
        the definition on your own page from June. I'd go with ours.
- subject: "test orders"
  folder: Archive
  letters:
    - by: SHOP_ENGINEER
      day: 2025-10-17
      text: |
        running checkout tests against prod this afternoon, usual qa accounts. do i need to clean up after?
    - by: desk
      day: 2025-10-17
      text: |
        No. Anything from a customer with is_test is left out of sales. Just don't use your personal account.
    - by: SHOP_ENGINEER
      day: 2025-10-17
      text: |
        that was one time
- subject: "Freight accrual"
  folder: Archive
  letters:
    - by: ACCOUNTANT
      day: 2025-10-20
      text: |
        Zipline's statement runs from the 16th to the 15th, which suits nobody. May I have our side for September 16
        through October 15, charges and parcel count?
    - by: desk
      day: 2025-10-20
      text: |
        {{ FREIGHT("09-16", "10-15", carrier="zipline") }} on {{ PARCELS("09-16", "10-15", carrier="zipline") }}
        parcels, by delivery date.
    - by: ACCOUNTANT
      day: 2025-10-21
      text: |
        Agreed without exception.
- subject: "Marketplace"
  folder: Archive
  letters:
    - by: CHIEF
      day: 2025-10-21
      text: |
        Is it worth the trouble? Size it for me against the website, year to date.
    - by: desk
      day: 2025-10-21
      text: |
        Through October 17, marketplace net sales are {{ SALES("01-01", "10-17", channel="marketplace") }} and the
        website's are {{ SALES("01-01", "10-17", channel="web") }}. We don't hold the marketplaces' commissions, so
        Elif would have to speak to the trouble.
- subject: "Wallet fees"
  folder: Archive
  letters:
    - by: TREASURER
      day: 2025-10-22
      text: |
        We renegotiate with the provider in January and I'd like to know what the wallet rate is costing us. Amount
        and fees for wallet, August 1 to October 15?
    - by: desk
      day: 2025-10-22
      text: |
        Captured {{ PAYMENTS("08-01", "10-15", method="wallet") }}, with fees of
        {{ FEES("08-01", "10-15", method="wallet") }}. For comparison, cards were
        {{ PAYMENTS("08-01", "10-15", method="card") }} and {{ FEES("08-01", "10-15", method="card") }}.
- subject: "Margin doesn't match my sheet (my fault?)"
  folder: Archive
  letters:
    - by: MERCHANDISER
      day: 2025-10-23
      text: |
        I took Footwear units for the first half, multiplied by the costs in the current range plan, and got a
        different margin from the categories report. Before I accuse anybody: does the report use today's cost?
    - by: desk
      day: 2025-10-23
      text: |
        It uses the cost on the day of each sale, so anything that has been recosted since will differ from your
        sheet. On that basis January through June is {{ MARGIN("01-01", "06-30", category="Footwear") }}.
    - by: MERCHANDISER
      day: 2025-10-24
      text: |
        That will be it. I withdraw the accusation that I hadn't made.
- subject: "weight for the sustainability thing"
  folder: Archive
  letters:
    - by: LOGISTICS
      day: 2025-10-24
      text: |
        ibrahim needs total weight shipped jan thru sept for some report. lbs or kg whatever you have
    - by: desk
      day: 2025-10-24
      text: |
        {{ WEIGHT("01-01", "09-30") }}, all three carriers, counted on delivery. That includes the boxes.
- subject: "Could you send an apology to these customers?"
  folder: Archive
  letters:
    - by: SUPPORT
      day: 2025-10-27
      text: |
        We had a batch of lanterns go out with the wrong instruction leaflet. If I give you the SKU, could you mail
        everyone who bought one?
    - by: desk
      day: 2025-10-27
      text: |
        Sorry, the desk doesn't write to customers. I can give you the order numbers, and your team can send it from
        the care system, where replies will reach someone.
    - by: SUPPORT
      day: 2025-10-27
      text: |
        Of course, that makes sense. It turns out the warehouse kept a list, so I don't even need those.
- subject: "Duluth receipts"
  folder: Archive
  letters:
    - by: RETAIL
      day: 2025-10-28
      text: |
        Thinking about whether Duluth needs a second register. How many receipts did they ring October 1 through 25?
    - by: desk
      day: 2025-10-28
      text: |
        {{ RECEIPTS("10-01", "10-25", store_code="DLH") }}. Denver did
        {{ RECEIPTS("10-01", "10-25", store_code="DEN") }} over the same days, if you want a yardstick.
    - by: RETAIL
      day: 2025-10-28
      text: |
        One register it is.
- subject: "Free shipping threshold"
  folder: Archive
  letters:
    - by: ONLINE
      day: 2025-10-29
      text: |
        If we dropped the $7.95 altogether, what would we be giving up? A rough idea from the last couple of months
        will do.
    - by: desk
      day: 2025-10-30
      text: |
        Customers paid {{ SHIPPING("08-25", "10-24") }} for shipping from August 25 through October 24. Carriers
        billed us {{ FREIGHT("08-25", "10-24") }} for deliveries over those dates. Whether people would order more, or
        smaller, I can't tell you from this.
- subject: "Trail stories"
  folder: Archive
  letters:
    - by: MARKETING
      day: 2025-10-31
      text: |
        The video people want to know if we're renewing. Spend and clicks since Labor Day, pretty please? Up to last
        Friday is fine.
    - by: desk
      day: 2025-10-31
      text: |
        September 1 through October 24: {{ AD_SPEND("09-01", "10-24", campaign="Trail stories") }} and
        {{ CLICKS("09-01", "10-24", campaign="Trail stories") }} clicks. All the campaigns are in the attachment, so
        you can see how it compares.
      attached:
        campaigns.csv: >
          SELECT campaign, platform, sum(spend) AS spend, sum(clicks) AS clicks FROM ad_spend WHERE day BETWEEN
          '2025-09-01' AND '2025-10-24' GROUP BY ALL ORDER BY 1
- subject: "Rate used for a Saturday delivery"
  folder: Archive
  letters:
    - by: ACCOUNTANT
      day: 2025-11-03
      text: |
        The auditors have picked Valdorso's delivery of September 13 for testing. The bank shows no rate for that
        date. Which did we apply?
    - by: desk
      day: 2025-11-03
      text: |
        Friday the 12th's, {{ one("SELECT rate FROM rates WHERE currency = 'EUR' AND day = '2025-09-12'") }} dollars
        to the euro. Converted line by line, the delivery comes to {{ PURCHASES("09-13", supplier_code="valdorso") }}.
- subject: "Cases or eaches"
  folder: Archive
  letters:
    - by: BUYER
      day: 2025-11-04
      text: |
        Quick one. Purchases report, units column. Cases?
    - by: desk
      day: 2025-11-04
      text: |
        Single items, for every supplier.
- subject: "Audit request 14: discounts"
  folder: Archive
  letters:
    - by: CONTROLLER
      day: 2025-11-05
      text: |
        The interim audit list asks for total discounts for the nine months, by channel. Please send it as a file that
        I can pass on unaltered.
    - by: desk
      day: 2025-11-06
      text: |
        Here it is. The total is {{ DISCOUNTS("01-01", "09-30") }}, and every discount in it carries a promotion code.
      attached:
        discounts-by-channel.csv: >
          SELECT channel, sum(gross) AS gross_sales, sum(discount) AS discounts, sum(net) AS net_sales FROM orders
          WHERE counts AND day BETWEEN '2025-01-01' AND '2025-09-30' GROUP BY 1 ORDER BY 1
- subject: "Last year's Black Friday"
  folder: Archive
  letters:
    - by: CHIEF
      day: 2025-11-07
      text: |
        Remind me what we did, Friday through Monday. I want it in my head before the planning meeting.
    - by: desk
      day: 2025-11-07
      text: |
        November 29 through December 2, 2024: {{ SALES("2024-11-29", "2024-12-02") }} net, from
        {{ ORDERS("2024-11-29", "2024-12-02") }} orders and receipts.
- subject: "Holiday staffing in Seattle"
  folder: Archive
  letters:
    - by: PERSONNEL
      day: 2025-11-10
      text: |
        The new manager in Seattle is building the December roster and wasn't in the job last year. Is there something
        simple I could hand over that shows how busy each day was?
    - by: desk
      day: 2025-11-10
      text: |
        Receipts for each day of last December are attached. The whole month was
        {{ RECEIPTS("2024-12-01", "2024-12-31", store_code="SEA") }}.
      attached:
        seattle-december-2024.csv: >
          SELECT day, dayname(day) AS weekday, count(*) AS receipts FROM orders WHERE counts AND store_code = 'SEA'
          AND day BETWEEN '2024-12-01' AND '2024-12-31' GROUP BY ALL ORDER BY 1
    - by: PERSONNEL
      day: 2025-11-11
      text: |
        Received with gratitude, and already printed and taped to a wall.
- subject: "Gift cards in the forecast"
  folder: Archive
  letters:
    - by: TREASURER
      day: 2025-11-12
      text: |
        Checking an assumption. Gift card payments show up in the payments report but never in a payout, correct? And
        how much were they in the third quarter?
    - by: desk
      day: 2025-11-12
      text: |
        Correct, the provider never sees them. They came to {{ PAYMENTS("07-01", "09-30", method="gift_card") }}.
- subject: "who is reading orders at night"
  folder: Archive
  letters:
    - by: SHOP_ENGINEER
      day: 2025-11-13
      text: |
        seeing a read-only session from "analyst" every night, selects on orders by updated_at. you?
    - by: desk
      day: 2025-11-13
      text: |
        That's the Meltano sync. Is it in the way?
    - by: SHOP_ENGINEER
      day: 2025-11-13
      text: |
        nope. just labeling things on a graph
- subject: "Climbing, spring against summer"
  folder: Archive
  letters:
    - by: MERCHANDISER
      day: 2025-11-14
      text: |
        For the range review: net sales in Climbing for March to May, and for June to August. No hurry at all, though
        the review is on Monday.
    - by: desk
      day: 2025-11-14
      text: |
        Spring was {{ CATEGORY_SALES("03-01", "05-31", category="Climbing") }} and summer
        {{ CATEGORY_SALES("06-01", "08-31", category="Climbing") }}. Conveniently, both have 92 days.
- subject: "peak volumes last yr"
  folder: Inbox
  letters:
    - by: LOGISTICS
      day: 2025-11-17
      text: |
        bluejay wants a forecast. what did they deliver for us dec 1-24 last year
    - by: desk
      day: 2025-11-17
      text: |
        {{ PARCELS("2024-12-01", "2024-12-24", carrier="bluejay") }} parcels, weighing
        {{ WEIGHT("2024-12-01", "2024-12-24", carrier="bluejay") }}.
    - by: LOGISTICS
      day: 2025-11-17
      text: |
        ty
- subject: "Can we see today's sales during Black Friday?"
  folder: Inbox
  letters:
    - by: ONLINE
      day: 2025-11-18
      text: |
        It'd be great to have the sales report refresh every hour that weekend. Possible?
    - by: desk
      day: 2025-11-18
      text: |
        Not from the warehouse, which loads once a night. The shop's back office is live, though bear in mind that
        orders get cancelled for a few days afterwards. You'll have Friday by the hour on Saturday morning.
    - by: ONLINE
      day: 2025-11-18
      text: |
        I'll survive. Probably.
- subject: "Planning for January"
  folder: Inbox
  letters:
    - by: SUPPORT
      day: 2025-11-21
      text: |
        How much did we refund last January? I'm making the case for two temps, and Priya likes a number.
    - by: desk
      day: 2025-11-21
      text: |
        {{ REFUNDS("01-01", "01-31") }} before tax, in
        {{ one("SELECT count(*) FROM refunds WHERE counts AND day BETWEEN '2025-01-01' AND '2025-01-31'") }} separate
        refunds. The count may make your case better than the dollars.
- subject: "Santa Fe lease"
  folder: Inbox
  letters:
    - by: RETAIL
      day: 2025-11-25
      text: |
        Landlord's asking for twelve months of sales for the percentage rent clause. October through September, no
        tax.
    - by: desk
      day: 2025-11-25
      text: |
        Net sales at Santa Fe from October 1, 2024 through September 30, 2025 were
        {{ STORE_SALES("2024-10-01", "09-30", store_code="SAF") }}. Priya will want to see it before it leaves the
        building.
- subject: "Kitayama, first nine months"
  folder: Inbox
  letters:
    - by: BUYER
      day: 2025-12-02
      text: |
        Dollar value, please. They're hinting at a volume rebate.
    - by: desk
      day: 2025-12-02
      text: |
        {{ PURCHASES("01-01", "09-30", supplier_code="kitayama") }}. If the rebate is set in yen, tell me and I'll
        send it unconverted.
- subject: "Phone desk, for next year's budget"
  folder: Inbox
  letters:
    - by: CONTROLLER
      day: 2025-12-04
      text: |
        I am drafting the channel budgets. What were net sales by phone in the first half of this year? I have the
        second half in hand.
    - by: desk
      day: 2025-12-04
      text: |
        {{ SALES("01-01", "06-30", channel="phone") }}, on {{ ORDERS("01-01", "06-30", channel="phone") }} orders.
    - by: CONTROLLER
      day: 2025-12-05
      text: |
        Noted, with thanks.
