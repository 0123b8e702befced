select promo_code, percent, starts_on, ends_on
from {{ source('shop', 'promotions') }}
