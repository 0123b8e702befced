select
    customer_id,
    name,
    lower(email) as email,
    region,
    postcode,
    may_email,
    is_test,
    {{ business_day('created_at') }} as signed_up_on
from {{ source('shop', 'customers') }}
