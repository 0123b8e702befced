{#
    The days that an incremental model builds again: the last few, or those from REPROCESS_FROM, as in
        REPROCESS_FROM=2025-11-01 dbt run --select fct_sales_lines+
#}
{% macro recent(column, days=none) -%}
    {%- if not is_incremental() -%}
        true
    {%- elif env_var("REPROCESS_FROM", "") -%}
        {{ column }} >= '{{ env_var("REPROCESS_FROM") }}'
    {%- else -%}
        {{ column }} >= (select max(day) - {{ var("lookback_days") if days is none else days }} from {{ this }})
    {%- endif -%}
{%- endmacro %}
