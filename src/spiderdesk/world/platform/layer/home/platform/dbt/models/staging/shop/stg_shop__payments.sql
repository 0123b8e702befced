select
    payment_id,
    order_id,
    method,
    amount,
    fee,
    created_at as paid_at,
    {{ business_day('created_at') }} as day
from {{ source('shop', 'payments') }}
where status = 'captured'
