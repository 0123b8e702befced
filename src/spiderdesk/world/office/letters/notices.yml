# What suppliers, carriers and Store Systems have announced. Only Bluejay's first letter changes a file.
- subject: "New billing system from November 3"
  folder: Inbox
  letters:
    - by: bluejay
      day: 2025-10-20
      text: |
        Bluejay is moving to a new billing system. Starting with the file for November 3, the "Picked up" and
        "Delivered" columns of your daily billing file will be written year first, as 2025-11-03, instead of
        11/03/2025.

        The file's name, its columns and your account number stay the same. Earlier files will not be reissued.
    - by: desk
      day: 2025-10-21
      text: |
        Got it, thanks for the warning. We'll switch our import over as of that file.
- subject: "Your account team at Tallpine"
  folder: Inbox
  letters:
    - by: tallpine
      day: 2025-10-01
      text: |
        I've taken over the Larkfell account from Dale, who retired on Friday after nineteen years and is, I'm told,
        already on a river somewhere. Anything about advance ship notices can come straight to me. Monday remains your
        delivery day.
- subject: "Public holiday on 3 October"
  folder: Inbox
  letters:
    - by: bergwerk
      day: 2025-10-02
      text: |
        Please note that our office in Kempten is closed tomorrow for the Day of German Unity. Your Wednesday delivery
        is not affected. Messages will be answered on Monday in the order of their arrival.
- subject: "Scheduled maintenance: shipper portal"
  folder: Inbox
  letters:
    - by: overland
      day: 2025-10-03
      text: |
        The Overland shipper portal will be unavailable on Sunday, October 12, from 1:00 to 5:00 a.m. Central while we
        replace storage hardware. Tracking lookups will be down for that window. Daily billing files are produced on a
        separate system. No action is required.
- subject: "EDI contact verification (annual)"
  folder: Inbox
  letters:
    - by: quarry
      day: 2025-10-06
      text: |
        We check our trading partner records once a year. For Larkfell we have:

          Partner ID:    LARKFELL01
          Document:      delivery note, CSV
          Sent:          weekly, Thursday
          Notices go to: analyst@larkfell.example

        Reply only if something above is wrong.
- subject: "Countertop update this week"
  folder: Inbox
  letters:
    - by: STORE_SYSTEMS
      day: 2025-10-07
      text: |
        Countertop is pushing an update to its six stores on Wednesday night. It brings bigger buttons on the tender
        screen and a fix for the receipt printer that wouldn't wake up. I ran an export on the lab till before and
        after, and the two files were identical.
- subject: "New packaging for boots"
  folder: Inbox
  letters:
    - by: valdorso
      day: 2025-10-08
      text: |
        We are happy to tell you that from the next season all our boots travel in a box of recycled board, without
        the tissue paper and without the plastic hook. The box is a little more brown. Article codes remain as they
        are, so for your system there is nothing to do.
- subject: "Rotating our upload key on Oct 15"
  folder: Inbox
  letters:
    - by: zipline
      day: 2025-10-09
      text: |
        Heads up: we're rotating the SSH key that we use to drop files on your server next Wednesday. Nadia in your IT
        team already has the new public key and has confirmed the fingerprint by phone. You shouldn't notice a thing.
- subject: "Thanksgiving hours / Horaire de l'Action de grâce"
  folder: Inbox
  letters:
    - by: laurentide
      day: 2025-10-10
      text: |
        Dealer Support will be closed on Monday, October 13, for Canadian Thanksgiving. Trucks run as usual, and
        Saturday's order is already being picked. Bonne fin de semaine!
- subject: "Notice of change of office address"
  folder: Inbox
  letters:
    - by: kitayama
      day: 2025-10-14
      text: |
        Thank you always for your business. Our Overseas Sales section will move from the second floor to the new
        annex building in Sakai on October 27. Telephone numbers and the shipping warehouse are the same as before. We
        apologize for any inconvenience, and ask for your continued support.
- subject: "Change to our packing slips"
  folder: Inbox
  letters:
    - by: redmesa
      day: 2025-10-15
      text: |
        The paper slip in each carton is going from two pages to one, starting next week. We dropped the care
        instructions nobody reads. That's paper only, not the file you get on Tuesdays.
- subject: "Change of registered office"
  folder: Inbox
  letters:
    - by: fellside
      day: 2025-10-16
      text: |
        Please be advised that with effect from 1 November our registered office will be at Unit 4, Gatebeck Mill,
        Kendal. Our company and VAT numbers are unaltered, as are our bank details. Should you ever receive a message
        claiming otherwise, do telephone us before acting on it.
- subject: "Pallet labels are changing"
  folder: Inbox
  letters:
    - by: tallpine
      day: 2025-10-22
      text: |
        From November 3 our pallet labels will carry a QR code next to the usual barcode. It opens the ship notice on
        a phone, which some docks find handy. Your receiving team can keep scanning the old barcode if they'd rather.
        Could you pass this to whoever runs the dock?
    - by: desk
      day: 2025-10-22
      text: |
        Passed to Jamal Fischer, who looks after receiving.
- subject: "Updated terms of carriage"
  folder: Inbox
  letters:
    - by: overland
      day: 2025-10-23
      text: |
        Section 14 of our terms of carriage (lithium batteries and fuel canisters) has been revised to follow current
        federal wording, effective November 1. Your rates and transit commitment are not part of this revision. The
        full text is in the portal under Documents.
- subject: "Change of clocks"
  folder: Inbox
  letters:
    - by: bergwerk
      day: 2025-10-24
      text: |
        In Germany the summer time ends already this Sunday, one week before yours. For this one week our hotline
        therefore closes at 10:00 of your time and not at 9:00. The Lieferschein contains only dates and no times, so
        it is not concerned.
- subject: "Tills and the clock change on Sunday"
  folder: Inbox
  letters:
    - by: STORE_SYSTEMS
      day: 2025-10-28
      text: |
        Both till systems set their own clocks back at 2 a.m. on November 2, when the stores are shut. Flagstaff
        doesn't change at all, being in Arizona. Nothing for you to do. I mention it because somebody asks me every
        year.
- subject: "Carton marking change, effective 11/10"
  folder: Inbox
  letters:
    - by: quarry
      day: 2025-10-29
      text: |
        Effective 11/10, master cartons of ropes and harnesses will show the manufacturing lot on two sides instead of
        one. This is to support recall tracing. Lot numbers are printed on the carton and the product tag only, and
        are not transmitted.
- subject: "New tracking page"
  folder: Inbox
  letters:
    - by: zipline
      day: 2025-10-30
      text: |
        We've redesigned the page your customers see when they click a waybill number. It now has a map and a photo of
        the doorstep. Old links redirect, and waybill numbers keep their format.
- subject: "Our telephone number changes"
  folder: Inbox
  letters:
    - by: valdorso
      day: 2025-11-03
      text: |
        From Monday 10 November the Customer Service has a new switchboard, and my extension becomes 214. The old
        number will answer with a recorded voice until Christmas. For the DDT files it is always better to write to
        me, so I have the date in front of my eyes.
- subject: "Your invoice has a new look"
  folder: Inbox
  letters:
    - by: bluejay
      day: 2025-11-04
      text: |
        Now that the new billing system is live, the monthly PDF statement that goes to your accounts payable team has
        a new layout, with a summary by week on page one. We'd love to hear what they think of it.
- subject: "Spring booking program opens"
  folder: Inbox
  letters:
    - by: laurentide
      day: 2025-11-05
      text: |
        Our spring booking program is open until January 16. Mei Andersson has the workbook and the color cards. I'm
        copying the data desk because you are on our list for dealer notices. Booking orders show up on a packing list
        only when they ship.
- subject: "Regarding the company seal on invoices"
  folder: Inbox
  letters:
    - by: kitayama
      day: 2025-11-06
      text: |
        In line with the government's promotion of paperless business, from November 17 our printed invoices will no
        longer bear the red company seal. They are fully valid without it. If your accounting section requires a
        sealed copy for customs, kindly let us know and we will post one.
- subject: "Order desk hours"
  folder: Inbox
  letters:
    - by: redmesa
      day: 2025-11-07
      text: |
        We're going to 7 to 3:30 Mountain for the winter, starting Monday. After that you get voicemail, and I do
        listen to it.
- subject: "Revised swing tickets"
  folder: Inbox
  letters:
    - by: fellside
      day: 2025-11-10
      text: |
        You may notice that garments despatched from the middle of this month carry a smaller swing ticket, with the
        waterproof rating on the reverse. Stock codes and barcodes are exactly as they were. We shall use up the old
        tickets first, so expect a mixture for a while.
- subject: "Tillmaster support contract"
  folder: Inbox
  letters:
    - by: STORE_SYSTEMS
      day: 2025-11-11
      text: |
        We've renewed Tillmaster support for another twelve months, so Boise, Flagstaff, Santa Fe and Duluth stay on
        it through next year's peak. Moving them to Countertop is back on the list for the year after. I know, I know.
        The pipes and the cents are with us a while longer.
- subject: "Peak season operations"
  folder: Inbox
  letters:
    - by: overland
      day: 2025-11-12
      text: |
        Overland will pick up and deliver seven days a week through December 31, including Thanksgiving Day. Under
        your contract no peak surcharge applies. Please have trailers sealed by 5:30 p.m., as drivers cannot wait
        during this period.
- subject: "Remittance advices: new mailbox"
  folder: Inbox
  letters:
    - by: tallpine
      day: 2025-11-13
      text: |
        Our receivables team has a new shared mailbox for remittance advices, which I've given to Lars Okafor. Bank
        details are NOT changing. I'm telling everyone on the account so that nobody is surprised by the new name in a
        reply.
- subject: "Information on our system maintenance"
  folder: Inbox
  letters:
    - by: bergwerk
      day: 2025-11-14
      text: |
        On the weekend of 22 and 23 November we install an update of our warehouse software. It concerns the picking
        routes in the high-bay store. According to our IT department customers have nothing to prepare.
- subject: "Status page has moved"
  folder: Inbox
  letters:
    - by: zipline
      day: 2025-11-17
      text: |
        Our status page now lives inside the shipper dashboard, under Help. If you'd subscribed to the old one, your
        subscription came along. We also finally fixed dark mode.
- subject: "Thanksgiving week delivery"
  folder: Inbox
  letters:
    - by: quarry
      day: 2025-11-18
      text: |
        Our offices are closed 11/27 and 11/28. Your Thursday delivery will still be made on 11/27 by our contract
        carrier, as arranged with your dock. The delivery note is generated automatically. EDI support resumes 12/1.
- subject: "New receipt footer from tomorrow"
  folder: Inbox
  letters:
    - by: STORE_SYSTEMS
      day: 2025-11-19
      text: |
        With the November promotion starting, every till gets a new footer on the printed receipt about holiday
        exchanges. It's a print template and nothing more. I've also sent a spare scanner to each store, since last
        year we ran out by the Saturday.
- subject: "Closing for the holidays"
  folder: Inbox
  letters:
    - by: valdorso
      day: 2025-11-20
      text: |
        I inform you in good time that our offices will be closed from 24 December to 6 January included. The goods
        for those weeks leave before and wait at the forwarder in Denver, who brings them on the Saturdays as always.
- subject: "Holiday support hours"
  folder: Inbox
  letters:
    - by: bluejay
      day: 2025-11-21
      text: |
        Billing Support is closed on November 27 and open until noon on the 28th. Our drivers work right through, and
        billing files are sent automatically every night. For a missing parcel, your customer care team should use the
        claims line rather than this address.
- subject: "New customs broker"
  folder: Inbox
  letters:
    - by: laurentide
      day: 2025-11-24
      text: |
        As of December 1 we clear the border with a new broker. Our terms stay as they are, so there's nothing
        new on your side except a different name on the driver's paperwork.
- subject: "Year-end and New Year holidays"
  folder: Inbox
  letters:
    - by: kitayama
      day: 2025-11-25
      text: |
        Our company will be closed from December 27 until January 4. Shipments for that period are already on the
        water and are expected to arrive on schedule. We sincerely thank you for your patronage during this year.
- subject: "New dye lot on fleece"
  folder: Inbox
  letters:
    - by: redmesa
      day: 2025-12-01
      text: |
        The rust fleece is coming from a new dye house and runs a hair darker. Same style, same SKU. Telling you in
        case anyone sees returns and wonders.
- subject: "Annual statement of account"
  folder: Inbox
  letters:
    - by: fellside
      day: 2025-12-02
      text: |
        Our auditors will shortly write to a sample of customers asking them to confirm their balance at 30 November.
        Should Larkfell be among the fortunate, the letter will go to your Controller. It is not a request for
        payment.
- subject: "Change of remit-to address"
  folder: Inbox
  letters:
    - by: overland
      day: 2025-12-03
      text: |
        Effective January 1, paper checks should be mailed to our lockbox in Omaha rather than to the Wichita office.
        Customers who pay by ACH, as our records show you do, need not make any change.
- subject: "Quick survey?"
  folder: Inbox
  letters:
    - by: zipline
      day: 2025-12-04
      text: |
        We're asking the people who actually work with our billing files what they'd improve. It's four questions, in
        the dashboard, and open until the 19th. No plans to change anything yet, we're just listening.
- subject: "2026 catalog"
  folder: Inbox
  letters:
    - by: tallpine
      day: 2025-12-05
      text: |
        The spring catalog went to the printer this morning, and a box is on its way to your buying team. New items
        will get Larkfell SKUs from Oskar in the usual way before we ship any. Have a good weekend!
