# The rest of office life.
- subject: "Flu shots on October 9"
  folder: Archive
  letters:
    - by: PERSONNEL
      day: 2025-09-30
      to_all: true
      text: |
        A nurse will be in the Aspen room from nine until one a week from Thursday. It's free, it takes five minutes,
        and you don't need to book. Wear something with a sleeve that rolls up.
- subject: "Fourth-quarter priorities"
  folder: Archive
  letters:
    - by: DATA_LEAD
      day: 2025-10-01
      text: |
        Three things for this quarter, in order.

        First, get through peak without drama. That means no new models after mid-November and a quick answer for
        anyone who doubts a number.

        Second, the handbook. Half of what we know is in my head or Kavya's, and the auditors have noticed.

        Third, if there's time, look at what it would take to bring in the marketplaces' commission statements. There
        won't be time.
- subject: "Wi-Fi work on Saturday"
  folder: Archive
  letters:
    - by: SYSTEMS
      day: 2025-10-02
      to_all: true
      text: |
        The access points on both floors are being replaced on Saturday morning. Servers are not affected. If your
        laptop sulks on Monday, forget the network and join it again before you come and find me.
- subject: "lunch?"
  folder: Archive
  letters:
    - by: ANALYST
      day: 2025-10-03
      text: |
        The dumpling truck is back on Wazee St!! Leaving at 11:45 to beat the line.
    - by: desk
      day: 2025-10-03
      text: |
        In. Bring the loyalty card, we're one stamp away.
- subject: "OCT25-10 is live"
  folder: Archive
  letters:
    - by: MARKETING
      day: 2025-10-06
      to_all: true
      text: |
        Ten percent off from today through the 18th, online and in the stores. Tell your friends! Tell your dentist!
        It doesn't stack with the staff discount, and yes, someone has already tried.
- subject: "That \"shared document\" email was a test"
  folder: Archive
  letters:
    - by: SYSTEMS
      day: 2025-10-08
      to_all: true
      text: |
        Most of you reported it, which is what we want. A few of you typed in a password. You know who you are, and so
        do I, and there is a twenty-minute course in your calendar.
- subject: "Out Friday"
  folder: Archive
  letters:
    - by: DATA_LEAD
      day: 2025-10-09
      text: |
        Taking tomorrow off to see the aspens before the wind gets them. No signal past Kenosha Pass. Kavya knows
        everything I do and is nicer about it.
- subject: "dock door 2"
  folder: Archive
  letters:
    - by: LOGISTICS
      day: 2025-10-10
      to_all: true
      text: |
        door 2 is getting a new motor tuesday. do not park in front of door 1 "just for a sec". looking at you green
        subaru
    - by: SUPPORT
      day: 2025-10-10
      to_all: true
      text: |
        Jamal, that describes eleven of us.
- subject: "Rewrote the dbt runbook"
  folder: Archive
  letters:
    - by: DATA_LEAD
      day: 2025-10-13
      text: |
        I've redone the page on rebuilding models, since the old one assumed you had all afternoon. Would you read it
        as though you were new and tell me where you got lost?
    - by: desk
      day: 2025-10-14
      text: |
        Read it. The only thing I missed was that dbt run doesn't load seeds, and then I found you'd covered it at the
        bottom. No changes from me.
- subject: "Open enrollment, November 3 to 14"
  folder: Archive
  letters:
    - by: PERSONNEL
      day: 2025-10-14
      to_all: true
      text: |
        It's nearly time to choose next year's benefits. The medical plans are the same two as this year. Dental now
        covers a third cleaning, and the commuter benefit can be spent on bike repairs.

        If you do nothing, your current choices roll over, except for the flexible spending account, which the law
        makes you elect afresh. I'll hold drop-in hours on both Wednesdays, and no question is too small.
- subject: "Third quarter"
  folder: Archive
  letters:
    - by: CHIEF
      day: 2025-10-16
      to_all: true
      text: |
        Good quarter. Thank you. Details at the all-hands on the 23rd, 9:00, downstairs. Stores will dial in. Twenty
        minutes of me and then questions.
- subject: "Handbook: reports page"
  folder: Archive
  letters:
    - by: ANALYST
      day: 2025-10-17
      text: |
        I'm listing every report with its mart so people stop asking me. Do you know if anybody actually runs
        hourly-payments?
    - by: desk
      day: 2025-10-17
      text: |
        Hana does, when she's checking the provider's cutoff. Keep it.
    - by: ANALYST
      day: 2025-10-20
      text: |
        Kept! Page is up.
- subject: "A nice one, for a change"
  folder: Archive
  letters:
    - by: SUPPORT
      day: 2025-10-20
      to_all: true
      text: |
        A customer wrote to say that the tent she bought from us stood through a night of hail in the Wind Rivers
        while her brother-in-law's, bought elsewhere, did not. She asked me to thank everyone involved and said she
        has never been happier.
- subject: "Quarterly access review"
  folder: Archive
  letters:
    - by: SYSTEMS
      day: 2025-10-21
      text: |
        On the warehouse I have the desk's own login, and the reporting role with read on core and marts. Is that
        still what it should be?
    - by: desk
      day: 2025-10-21
      text: |
        Yes, both are as intended. The reporting role shouldn't have anything beyond those two schemas.
    - by: SYSTEMS
      day: 2025-10-22
      text: |
        Signed off. See you in January.
- subject: "Sample sale, Friday at three"
  folder: Archive
  letters:
    - by: MERCHANDISER
      day: 2025-10-23
      to_all: true
      text: |
        The sample closet has reached the point where the door is structural. Everything is five or ten dollars, with
        the proceeds going to the trail fund. Footwear is all size 9, and some of it is in pairs.
- subject: "No more nightly summary mails"
  folder: Archive
  letters:
    - by: DATA_LEAD
      day: 2025-10-27
      text: |
        I've turned off the load summary that came every morning. None of us was reading it, and the same thing is in
        raw_feeds.load_log for anyone who wants it. IT's backup mails aren't mine to stop.
    - by: ANALYST
      day: 2025-10-27
      text: |
        I read it once! It was fine. A bit repetitive.
- subject: "New faces running our stores"
  folder: Archive
  letters:
    - by: PERSONNEL
      day: 2025-10-28
      to_all: true
      text: |
        It's a season of handovers. Please welcome {{ manager("BTV") }} in Burlington, {{ manager("FLG") }} in
        Flagstaff, {{ manager("SLC") }} in Salt Lake City, {{ manager("BOI") }} in Boise and {{ manager("SEA") }} in
        Seattle. More will follow in November, and Mateo will introduce them all on the next stores call.
- subject: "Costumes on Friday"
  folder: Archive
  letters:
    - by: MARKETING
      day: 2025-10-29
      to_all: true
      text: |
        There WILL be a prize. The rule is the same as last year: it has to be made from things we sell. Wearing a
        sleeping bag and saying "caterpillar" has been done.
- subject: "And the winner is..."
  folder: Archive
  letters:
    - by: MARKETING
      day: 2025-10-31
      to_all: true
      text: |
        Lars, as a lighthouse (one helmet, four bike lights, total commitment). Nobody saw it coming. Photos are on
        the kitchen fridge.
    - by: ACCOUNTANT
      day: 2025-10-31
      to_all: true
      text: |
        The lights have been returned to stock and the movement recorded.
- subject: "October close"
  folder: Archive
  letters:
    - by: CONTROLLER
      day: 2025-11-03
      text: |
        The timetable is as usual, with sign-off on Wednesday the 12th. The auditors are here for their interim visit
        at the same time, in the Spruce room. If they ask you for anything directly, please copy me on the answer.
- subject: "Laptop updates"
  folder: Archive
  letters:
    - by: SYSTEMS
      day: 2025-11-04
      to_all: true
      text: |
        Your laptop will ask to restart this week. You can put it off three times. The fourth time it will not be
        asking.
- subject: "Meetup on the 13th"
  folder: Archive
  letters:
    - by: ANALYST
      day: 2025-11-05
      text: |
        There's a data meetup at the brewery in RiNo next Thursday, with a talk called "Nobody Reads Your Dashboard".
        I feel attacked and would like to go. Want to come?
    - by: desk
      day: 2025-11-06
      text: |
        Can't do Thursdays, sorry. Bring back the slides, or at least a sticker.
    - by: ANALYST
      day: 2025-11-14
      text: |
        Sticker's on your monitor. The talk was mostly a pitch for a tool that makes more dashboards.
- subject: "Expense claims"
  folder: Archive
  letters:
    - by: TREASURER
      day: 2025-11-06
      to_all: true
      text: |
        Claims for October are due tomorrow. A photo of the receipt is fine. A photo of the meal is not.
- subject: "Volunteers for Black Friday"
  folder: Archive
  letters:
    - by: RETAIL
      day: 2025-11-07
      to_all: true
      text: |
        Same deal as every year: head office folks who work a shift on the Denver or Boulder floor get a day off in
        January and my undying respect. You won't be put on a register. You will be folding fleece. Sign-up sheet's on
        my door.
- subject: "shop freeze"
  folder: Inbox
  letters:
    - by: SHOP_ENGINEER
      day: 2025-11-10
      text: |
        fyi no feature deploys to the shop from nov 24 to dec 2. fixes only. if you were about to ask me for a new
        column, january
- subject: "Fwd: provider's annual security attestation"
  folder: Inbox
  letters:
    - by: TREASURER
      day: 2025-11-11
      text: |
        The payment provider sent its yearly compliance certificate and asked that it go to "all technical contacts",
        which apparently includes you. I've filed the original with the contract. There's nothing to do.
- subject: "Two days left to enroll"
  folder: Inbox
  letters:
    - by: PERSONNEL
      day: 2025-11-12
      to_all: true
      text: |
        Enrollment closes on Friday at five. About a third of you haven't opened the form, and I say that with love.
- subject: "Desk cover over the holidays"
  folder: Inbox
  letters:
    - by: DATA_LEAD
      day: 2025-11-13
      text: |
        Here's what I have. Shout if it's wrong.

          Nov 27-28    Kavya on call
          Dec 24-26    Sanjay on call
          Dec 31-Jan 2 Kavya on call

        On call means looking at the Inbox once before ten. It doesn't mean staying home.
    - by: desk
      day: 2025-11-13
      text: |
        Fine by me. I'm in on all the ordinary days.
- subject: "Boot testers wanted"
  folder: Inbox
  letters:
    - by: BUYER
      day: 2025-11-14
      to_all: true
      text: |
        Six pairs of next fall's prototypes, assorted sizes. Fifty miles by January and an honest paragraph. First
        come.
    - by: BUYER
      day: 2025-11-14
      to_all: true
      text: |
        Gone. That took four minutes.
- subject: "Restore drill went fine"
  folder: Inbox
  letters:
    - by: SYSTEMS
      day: 2025-11-17
      text: |
        We restored last Thursday's backup of both databases to a spare machine, and they came up clean. The copy has
        been wiped. Nothing on the live server was touched.
- subject: "Potluck on the 25th"
  folder: Inbox
  letters:
    - by: SUPPORT
      day: 2025-11-18
      to_all: true
      text: |
        The sheet is in the kitchen. So far we have five desserts and a bag of ice, which I'm not against, but
        somebody might consider a vegetable. Please label anything with nuts.
    - by: MERCHANDISER
      day: 2025-11-19
      to_all: true
      text: |
        I'll bring roasted carrots, on the condition that nobody describes them as "the vegetable".
- subject: "November code starts tomorrow"
  folder: Inbox
  letters:
    - by: MARKETING
      day: 2025-11-19
      text: |
        Just so it doesn't look odd on your side: NOV25-10 runs from the 20th through December 2, not from the 6th
        like other months. It's the same every year, and every year I get a worried email!
- subject: "Snow days"
  folder: Inbox
  letters:
    - by: PERSONNEL
      day: 2025-11-20
      to_all: true
      text: |
        With the first real storm in the forecast, a reminder that if Denver's schools close, so does the office, and
        you should work from home if you can. Store teams hear from their own managers. Nobody is expected to drive
        over a pass for a meeting.
- subject: "my plant"
  folder: Inbox
  letters:
    - by: ANALYST
      day: 2025-11-21
      text: |
        I'm in Chicago Monday to Wednesday. Could you give Gerald half a cup of water on Tuesday? Not more. He'll act
        like he wants more.
    - by: desk
      day: 2025-11-25
      text: |
        Gerald has had his half cup and is bearing up.
- subject: "This week"
  folder: Inbox
  letters:
    - by: CHIEF
      day: 2025-11-24
      to_all: true
      text: |
        Biggest week of our year. Be kind to the stores, the dock and Customer Care. If a meeting can wait until
        December, cancel it.
- subject: "Gift card scams"
  folder: Inbox
  letters:
    - by: SYSTEMS
      day: 2025-11-26
      to_all: true
      text: |
        Beatriz is not stuck in a meeting, and she does not need you to buy gift cards. Three people got that text
        yesterday. Report it and delete it.
    - by: CHIEF
      day: 2025-11-26
      to_all: true
      text: |
        I am often stuck in a meeting. The rest is correct.
- subject: "Thank you"
  folder: Inbox
  letters:
    - by: RETAIL
      day: 2025-12-01
      to_all: true
      text: |
        Ten stores, four days, no injuries, and only one mannequin lost. To everyone who came down from the office and
        folded: the teams noticed. Go drink some water.
- subject: "November close"
  folder: Inbox
  letters:
    - by: CONTROLLER
      day: 2025-12-01
      text: |
        Sign-off is on Wednesday, December 10. Given the volume at the end of the month, I expect more people than
        usual to be comparing figures, so please give their questions priority over project work.
- subject: "last ship dates"
  folder: Inbox
  letters:
    - by: LOGISTICS
      day: 2025-12-02
      to_all: true
      text: |
        for christmas delivery: overland dec 16, bluejay dec 18, zipline dec 21. thats order dates. applies to your
        own shopping too, i cant make the truck go faster because you work here
- subject: "Holiday party, December 18"
  folder: Inbox
  letters:
    - by: PERSONNEL
      day: 2025-12-03
      to_all: true
      text: |
        We have the upstairs of the climbing gym from six. There will be tacos, and the walls are open until the bar
        is, in that order and not overlapping. Partners and children are welcome. Please tell me by the 12th how many
        you'll be.
- subject: "Year-end check-in"
  folder: Inbox
  letters:
    - by: DATA_LEAD
      day: 2025-12-03
      text: |
        I need to do these before the 19th. Pick any half hour that's free in my calendar. Come with one thing that
        went well, one that didn't, and one you'd like to learn. No slides.
- subject: "Found: one glove"
  folder: Inbox
  letters:
    - by: SUPPORT
      day: 2025-12-04
      to_all: true
      text: |
        Left hand, gray, ours. It's on the reception desk, waving.
- subject: "DEC25-15 from tomorrow"
  folder: Inbox
  letters:
    - by: MARKETING
      day: 2025-12-05
      to_all: true
      text: |
        Fifteen percent, December 6 through 18, everywhere. It's the last one of the year, and then I am going to lie
        down in a dark room.
- subject: "Badge readers"
  folder: Inbox
  letters:
    - by: SYSTEMS
      day: 2025-12-08
      to_all: true
      text: |
        The reader on the garage door is being swapped on Thursday between seven and eight. Use the front entrance.
        Your badge will work on the new one without anything being done to it.
- subject: "Secret gift thing"
  folder: Inbox
  letters:
    - by: ANALYST
      day: 2025-12-08
      text: |
        I drew Priya. PRIYA. What do you get someone who has already reconciled everything?
    - by: desk
      day: 2025-12-08
      text: |
        A second stapler, so that the rest of us can borrow the first.
