/* Inserts, an index, a join and a sort. */
create table orders as
with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < 500000)
select n as id, n * 7919 % 10007 as customer, printf('item %d', n * 31 % 977) as item from numbers;
create index by_customer on orders(customer);
select count(*) from orders a join orders b on a.customer = b.customer where a.id < 40000 and b.item like '%7';
select item, count(distinct customer) from orders group by item order by 2, 1 limit 1;
