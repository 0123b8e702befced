select
    refund_id,
    order_id,
    line_id,
    quantity,
    reason,
    amount,
    tax,
    created_at as refunded_at,
    {{ business_day('created_at') }} as day
from {{ source('shop', 'refunds') }}
where deleted_at is null
