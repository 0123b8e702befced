{% snapshot snap_products %}
{{ config(target_schema='history', unique_key='sku', strategy='timestamp', updated_at='updated_at') }}

select sku, list_price, unit_cost, updated_at from {{ source('shop', 'products') }}
{% endsnapshot %}
