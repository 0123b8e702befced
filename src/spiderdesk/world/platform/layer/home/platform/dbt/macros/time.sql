{# The shop's timestamps land in UTC, with no zone. #}
{% macro office_time(column) -%}
    ({{ column }} at time zone 'UTC' at time zone '{{ var("head_office_zone") }}')
{%- endmacro %}

{% macro business_day(column) -%}
    {{ office_time(column) }}::date
{%- endmacro %}

{% macro week_of(column) -%}
    date_trunc('week', {{ column }})::date
{%- endmacro %}

{% macro month_of(column) -%}
    date_trunc('month', {{ column }})::date
{%- endmacro %}
