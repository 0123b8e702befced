select
    refunds.day,
    refunds.channel,
    refunds.region,
    refunds.category,
    refunds.reason,
    reasons.at_fault,
    count(*) as refunds,
    sum(refunds.amount) as amount,
    sum(refunds.tax) as tax
from {{ ref('fct_refunds') }} as refunds
join {{ ref('refund_reasons') }} as reasons on reasons.reason = refunds.reason
group by 1, 2, 3, 4, 5, 6
