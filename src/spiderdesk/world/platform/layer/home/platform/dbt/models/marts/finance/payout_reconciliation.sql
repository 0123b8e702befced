-- Gift cards never reach the payment provider.
with taken as (
    select day, sum(amount - fees) as amount
    from {{ ref('payments_daily') }}
    where method <> 'gift_card'
    group by day
),

refunded as (
    select day, sum(amount + tax) as amount
    from {{ ref('refunds_daily') }}
    group by day
)

select
    payouts.day,
    payouts.payout_id,
    payouts.paid_on,
    payouts.amount as paid_out,
    taken.amount - coalesce(refunded.amount, 0) as expected,
    payouts.amount - taken.amount + coalesce(refunded.amount, 0) as difference
from {{ ref('stg_feeds__payouts') }} as payouts
left join taken on taken.day = payouts.day
left join refunded on refunded.day = payouts.day
