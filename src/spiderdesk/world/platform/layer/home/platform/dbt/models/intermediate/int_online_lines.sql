select
    orders.order_key,
    lines.line_no,
    orders.day,
    orders.channel,
    null::text as store_code,
    orders.region,
    orders.promo_code,
    lines.sku,
    lines.quantity,
    lines.quantity * lines.unit_price as gross,
    lines.discount,
    lines.tax
from {{ ref('stg_shop__order_lines') }} as lines
join {{ ref('int_online_orders') }} as orders on orders.order_id = lines.order_id
