select customer_id, name, email, region, postcode, may_email, signed_up_on
from {{ ref('stg_shop__customers') }}
where not is_test
