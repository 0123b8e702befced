select
    lines.order_key,
    lines.line_no,
    lines.day,
    'store'::text as channel,
    lines.store_code,
    stores.region,
    lines.promo_code,
    products.sku,
    lines.quantity,
    lines.quantity * lines.unit_price as gross,
    lines.discount,
    lines.tax
from {{ ref('stg_feeds__till_lines') }} as lines
join {{ ref('stg_shop__stores') }} as stores on stores.store_code = lines.store_code
join {{ ref('stg_shop__products') }} as products on products.barcode = lines.barcode
