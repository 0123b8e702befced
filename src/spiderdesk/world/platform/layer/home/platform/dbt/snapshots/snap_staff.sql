{% snapshot snap_staff %}
{{ config(target_schema='history', unique_key='staff_id', strategy='timestamp', updated_at='updated_at') }}

select staff_id, title, department, store_code, updated_at from {{ source('shop', 'staff') }}
{% endsnapshot %}
