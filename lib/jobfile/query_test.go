package jobfile_test

import "testing"

func TestQueryNames(t *testing.T) {
	checkQueries(t, []queryCase{
		{"SELECT * FROM t WHERE n > 2", "NULL,3|c,5"},
		{"SELECT x.*, N + 1 FROM t x WHERE x.K = 'c'", "c,5,6"},
		{"SELECT b FROM (SELECT k, n * 2 FROM t) d (a, b) WHERE a = 'a'", "2|4"},
		{"WITH a (x) AS (SELECT n FROM t), b AS (SELECT x + 1 AS x FROM a) SELECT * FROM b WHERE x > 3", "4|6"},
		{"WITH t AS (SELECT n + 10 AS n FROM t) SELECT max(n) FROM (WITH t AS (SELECT n * 2 AS n FROM t) SELECT * FROM t) d", "30"},
		// In GROUP BY a column comes before an alias. In HAVING a key does, and then the alias.
		{"SELECT n % 2 AS n, count(*) FROM t WHERE n > 0 GROUP BY n", "1,1|0,2|1,1|1,1"},
		{"SELECT n % 2 AS odd, count(*) FROM t WHERE n > 0 GROUP BY odd", "1,3|0,2"},
		{"SELECT n + 10 AS n FROM t GROUP BY n HAVING n = 2", "12"},
		{"SELECT k, sum(n) AS n FROM t GROUP BY 1 HAVING n = 3 AND max(t.n) = 2", "a,3"},
		{"SELECT n + 10 AS n FROM t HAVING n > 12", "13|15"},
		{"SELECT (t.n % 2) * 10, count(*) FROM t GROUP BY N % 2 -- not MySQL", "10,3|0,2|NULL,1"},
	})
}

func TestQueryGroups(t *testing.T) {
	checkQueries(t, []queryCase{
		{"SELECT k, count(*), count(n), sum(n) / count(*) FROM t GROUP BY k", "a,2,2,1.5000|b,2,1,1.0000|NULL,1,1,3.0000|c,1,1,5.0000"},
		// An aggregate takes a quotient as it is shown only under GROUP BY.
		{"SELECT max(n / 3) * 3, sum(n / 3), avg(n / 3), sum(DISTINCT n / 3) * 3 FROM t WHERE n = 2", "2.0000,1.3333,0.66666667,2.0001"},
		{"SELECT max(n / 3) * 3 FROM t WHERE n = 2 GROUP BY k", "2.0001|2.0001"},
		{"SELECT k FROM t GROUP BY k HAVING min(n) > 2", "NULL|c"},
		{"SELECT 'all' AS a, count(*) FROM t GROUP BY a", "all,6"},
		{"SELECT count(*), sum(n) FROM t WHERE n > 9", "0,NULL"},
		{"SELECT count(*) FROM t WHERE n > 9 GROUP BY k", ""},
		{"SELECT count(*) FROM t HAVING count(*) > 9", ""},
		{"SELECT max(c) FROM (SELECT count(*) AS c FROM t GROUP BY k) d", "2"},
		{"SELECT DISTINCT k, 1 FROM u", "a,1|b,1|d,1|NULL,1"},
		{"SELECT DISTINCT 1 FROM u", "1"},
		{"SELECT DISTINCT count(*) FROM t GROUP BY k", "1|2"},
		{"SELECT k, m, count(*), grouping(k, m) FROM u WHERE k < 'c' GROUP BY k, m WITH ROLLUP", "a,1,2,0|a,NULL,2,1|b,NULL,1,0|b,NULL,1,1|NULL,NULL,3,3"},
		{"SELECT * FROM (SELECT n AS a, n AS b FROM t WHERE n = 5) d GROUP BY a, b WITH ROLLUP -- not MySQL", "5,5|5,NULL|NULL,NULL"},
		{"SELECT x, count(*) FROM (SELECT NULL AS x FROM t) d GROUP BY x", "NULL,6"},
		{"SELECT n, sum(n) FROM t WHERE k = 'a' GROUP BY n WITH ROLLUP HAVING grouping(n) = 1", "NULL,3"},
		{"SELECT k, count(*) FROM t WHERE n > 9 GROUP BY k WITH ROLLUP -- not MySQL", "NULL,0"},
	})
}

func TestQueryUnions(t *testing.T) {
	checkQueries(t, []queryCase{
		{"SELECT k FROM t UNION SELECT k FROM u", "a|b|c|d|NULL"},
		{"SELECT m FROM u UNION SELECT 4 FROM t UNION ALL SELECT n FROM t WHERE k = 'a'", "1|NULL|4|5|1|2"},
		{"SELECT NULL, n FROM t WHERE n = 5 UNION ALL SELECT id, price FROM orders WHERE id = 1", "NULL,5.00|1,10.00"},
		{"SELECT n FROM t WHERE n = 5 UNION ALL SELECT 7", "5|7"},
	})
}

func TestQueryOrder(t *testing.T) {
	checkQueries(t, []queryCase{
		{"SELECT k, n FROM t ORDER BY 2 DESC, k", "c,5|NULL,3|a,2|b,2|a,1|b,NULL"},
		{"SELECT -n AS n FROM t WHERE n > 1 ORDER BY n LIMIT 1, 2", "-3|-2"},
		{"SELECT -n AS n FROM t WHERE n > 1 ORDER BY n + 0 LIMIT 1", "-2"},
		{"SELECT k FROM t GROUP BY k ORDER BY sum(n) DESC, k LIMIT 2", "c|NULL"},
		{"SELECT DISTINCT n FROM t WHERE n > 1 ORDER BY -n", "5|3|2"},
		{"SELECT n AS x FROM t UNION SELECT m FROM u ORDER BY x DESC LIMIT 3", "5|4|3"},
		{"(SELECT n FROM t ORDER BY n DESC LIMIT 1) UNION ALL (SELECT m FROM u ORDER BY m LIMIT 1)", "5|NULL"},
		{"SELECT k FROM (SELECT k FROM t ORDER BY n DESC) d LIMIT 1", "c"},
		{"SELECT sum(n) FROM (SELECT n FROM t ORDER BY n DESC LIMIT 2) d", "8"},
		{"SELECT k FROM t LIMIT 0", ""},
		// Both copies keep the row that is least by value, though each reads another column.
		{"WITH one AS (SELECT * FROM t WHERE k < 'c' LIMIT 1) SELECT a.k, b.n FROM one a, one b -- not MySQL", "a,1"},
	})
}

func TestQueryJoins(t *testing.T) {
	checkQueries(t, []queryCase{
		{"SELECT * FROM t JOIN u USING (k) WHERE n = 2", "a,2,1|a,2,1|b,2,NULL"},
		{"SELECT t.k, n, m FROM t LEFT JOIN u ON t.k = u.k AND n = m WHERE n < 3", "a,1,1|a,1,1|a,2,NULL|b,2,NULL"},
		{"SELECT * FROM t RIGHT JOIN u USING (k) WHERE m > 1", "d,4,NULL|NULL,5,NULL"},
		{"SELECT * FROM t RIGHT JOIN u ON n = m WHERE m > 1", "NULL,NULL,d,4|c,5,NULL,5"},
		{"SELECT k, t.k, u.k FROM t FULL JOIN u USING (k) WHERE k > 'b'", "c,c,NULL|d,NULL,d"},
		{"SELECT n, m, id FROM t JOIN u ON n = m RIGHT JOIN orders ON id = n LEFT JOIN payments ON order_id = n WHERE ifnull(amount, 4) = 4", "1,1,1|1,1,1|NULL,NULL,2|NULL,NULL,3|NULL,NULL,4"},
		{"SELECT count(*) FROM t CROSS JOIN u", "30"},
		{"SELECT a.k, b.k FROM t a, t b WHERE a.n = b.n AND a.k < b.k", "a,b"},
		{"SELECT n, one FROM t LEFT JOIN (SELECT m, 1 AS one FROM u) d ON n = m WHERE n > 2", "3,NULL|5,1"},
		{"SELECT n, m FROM t LEFT JOIN u ON n = m AND u.k IN (SELECT k FROM t) WHERE n IN (1, 5)", "1,1|1,1|5,NULL"},
		{"SELECT n FROM t JOIN u ON n = m AND n = (SELECT max(n) FROM t)", "5"},
	})
}

func TestQueryUnnest(t *testing.T) {
	checkQueries(t, []queryCase{
		{"SELECT tag, count(*) FROM orders CROSS JOIN unnest(split(tags, '::')) AS x(tag) GROUP BY tag", "tea,3|rice,1|oil,1|jam,1"},
		{"SELECT id, m FROM orders, unnest(split(tags, 'e')) AS part JOIN u ON part = k WHERE id = 2", "2,1|2,1"},
	})
}

func TestSubqueries(t *testing.T) {
	checkQueries(t, []queryCase{
		{"SELECT n FROM t WHERE k IN (SELECT k FROM u)", "1|2|2|NULL"},
		{"SELECT n FROM t WHERE k NOT IN (SELECT k FROM u)", ""},
		{"SELECT n FROM t WHERE k NOT IN (SELECT k FROM u WHERE m < 5)", "2|NULL|5"},
		{"SELECT count(*) FROM t WHERE k NOT IN (SELECT k FROM u WHERE m > 9)", "6"},
		{"SELECT n, n IN (SELECT m FROM u) FROM t", "1,1|2,NULL|2,NULL|NULL,NULL|3,NULL|5,1"},
		{"SELECT k, n IN (SELECT m FROM u WHERE u.k = t.k) FROM t", "a,1|a,0|b,NULL|b,NULL|NULL,0|c,0"},
		{"SELECT n FROM t WHERE (k, n) IN (SELECT * FROM u)", "1"},
		{"SELECT count(*) FROM t WHERE 4 IN (SELECT m FROM u)", "6"},
		{"SELECT n FROM t WHERE k IN (SELECT k FROM u GROUP BY k HAVING count(*) > 1)", "1|2"},
		{"SELECT n FROM t WHERE NOT EXISTS (SELECT * FROM u WHERE u.k = t.k)", "3|5"},
		{"SELECT n FROM t WHERE n = 5 OR EXISTS (SELECT 1 FROM u WHERE k = t.k AND m < n LIMIT 1)", "2|5"},
		{"SELECT n FROM t WHERE EXISTS (SELECT m FROM u WHERE k = t.k GROUP BY m HAVING count(*) = 2)", "1|2"},
		{"SELECT count(*) FROM t WHERE EXISTS (SELECT max(m) FROM u WHERE k = t.k)", "6"},
		{"SELECT count(*) FROM t WHERE EXISTS (SELECT * FROM u WHERE m > 9)", "0"},
		{"SELECT EXISTS (SELECT * FROM u WHERE m = n) AS found, count(*) FROM t GROUP BY 1", "1,2|0,4"},
		{"SELECT k FROM t GROUP BY k HAVING sum(n) > (SELECT avg(m) FROM u) AND NOT EXISTS (SELECT * FROM u WHERE u.k = t.k)", "NULL|c"},
		{"SELECT (SELECT k FROM u WHERE m = 4), (SELECT k FROM u WHERE m = 9), n FROM t WHERE n = 5", "d,NULL,5"},
		{"SELECT k, (SELECT count(*) + 1 FROM u WHERE u.k = t.k) FROM t GROUP BY k", "a,3|b,2|c,1|NULL,1"},
		{"SELECT n, (SELECT count(*) FROM u WHERE m = n HAVING count(*) < 2) FROM t WHERE k = 'a'", "1,NULL|2,0"},
		{"SELECT n FROM t x WHERE n = (SELECT max(n) FROM t WHERE k = x.k)", "2|2|5"},
		{"SELECT seconds, (SELECT name FROM contacts WHERE phone = callee) FROM calls", "10,Bob|20,NULL|40,Ann"},
		{"SELECT n, (SELECT DISTINCT m FROM u WHERE u.k = t.k) FROM t WHERE n = 1", "1,1"},
		{"SELECT n FROM t WHERE EXISTS (SELECT t.n FROM u JOIN orders ON id = m AND u.k = t.k)", "1|2"},
		{"SELECT n FROM t WHERE EXISTS (SELECT * FROM u WHERE m = n GROUP BY k HAVING count(*) > 1)", "1"},
		{"SELECT (SELECT avg(m) FROM u WHERE m <> 4) * 3, x * 3 FROM (SELECT n / 3 AS x FROM t WHERE n = 1) d", "7.0000,1.0000"},
		{"SELECT sum(n * (SELECT max(m) FROM u)) FROM t", "65"},
		{"SELECT n FROM t WHERE EXISTS (SELECT * FROM u WHERE k = t.k AND m IN (SELECT id FROM orders WHERE state = 'sent'))", "1|2"},
	})
}

func TestQueryWindows(t *testing.T) {
	checkQueries(t, []queryCase{
		{"SELECT n, rank() OVER w, sum(n) OVER w, count(*) OVER (PARTITION BY k) FROM t WHERE n < 4 WINDOW w AS (ORDER BY n)", "1,1,1,2|2,2,5,2|2,2,5,1|3,4,8,1"},
		{"SELECT k, sum(sum(n)) OVER () FROM t GROUP BY k HAVING count(*) = 2", "a,5|b,5"},
		{"SELECT k, n, row_number() OVER (PARTITION BY k ORDER BY n DESC) AS place FROM t WHERE k < 'c' QUALIFY place = 2", "a,1,2|b,NULL,2"},
		{"SELECT DISTINCT max(n) OVER (PARTITION BY k) FROM t", "2|3|5"},
	})
}

// TestPortedJobs has the kinds of job that people write in Java MapReduce or Hive.
func TestPortedJobs(t *testing.T) {
	checkQueries(t, []queryCase{
		{`SELECT state, sum(price * (1 - 0.1)), round(avg(price), 2), count(*) FROM orders
			WHERE placed < DATE '2018-03-01' - INTERVAL 10 DAY GROUP BY state`, "sent,9.000,10.00,1|new,18.450,20.50,1|lost,3.600,4.00,1"},
		{
			`WITH parties AS (SELECT caller AS phone, start, seconds FROM calls UNION ALL SELECT callee, start, seconds FROM calls),
			dated AS (SELECT phone, year(start) AS y, month(start) AS m, seconds FROM parties),
			totals AS (SELECT phone, y, m, count(*) AS n, sum(seconds) AS talk FROM dated GROUP BY phone, y, m WITH ROLLUP)
			SELECT phone, coalesce(name, '?'), coalesce(m, -1), n, talk FROM totals LEFT JOIN contacts USING (phone) WHERE y = 2018`,
			"1,Ann,1,1,20|1,Ann,2,1,40|1,Ann,-1,2,60|2,Bob,2,1,40|2,Bob,-1,1,40|3,?,1,1,20|3,?,-1,1,20",
		},
		{`SELECT date(seen), count(DISTINCT CASE WHEN hour(seen) < 12 THEN visitor END), count(DISTINCT visitor),
			sum(if(status >= 400, 1, 0)) / count(*) FROM log GROUP BY 1`, "2018-03-05,1,2,0.5000|2018-03-06,1,1,1.0000"},
		{
			`SELECT date(seen) AS day, lower(substring_index(page, '?', 1)) AS path, count(*) AS hits FROM log GROUP BY 1, 2
			QUALIFY row_number() OVER (PARTITION BY day ORDER BY hits DESC, path) <= 2`,
			"2018-03-05,/shop,2|2018-03-05,/about,1|2018-03-06,/blog,1",
		},
		{`SELECT region, count(*), sum(bytes) FROM log LEFT JOIN regions ON inet_aton(ip) BETWEEN lo AND hi GROUP BY region`, "north,3,35|south,1,NULL|NULL,1,1"},
		{
			`WITH gaps AS (SELECT visitor, seen, unix_timestamp(seen) - lag(unix_timestamp(seen)) OVER (PARTITION BY visitor ORDER BY seen) AS gap FROM log),
			numbered AS (SELECT visitor, seen, sum(CASE WHEN gap <= 1800 THEN 0 ELSE 1 END) OVER (PARTITION BY visitor ORDER BY seen) AS visit FROM gaps),
			visits AS (SELECT visitor, visit, min(seen) AS began, count(*) AS pages FROM numbered GROUP BY visitor, visit)
			SELECT date(began), count(*), avg(CASE WHEN pages = 1 THEN 1 ELSE 0 END) FROM visits GROUP BY 1`,
			"2018-03-05,3,0.6667|2018-03-06,1,1.0000",
		},
		{
			`SELECT * FROM orders WHERE id < 3 QUALIFY row_number() OVER (PARTITION BY customer ORDER BY placed DESC) = 1`,
			"2,c1,2018-02-06 10:00:00,20.50,new,tea",
		},
		{`SELECT customer, max_by(state, placed), cast(median(id) * 2 AS SIGNED) FROM orders GROUP BY customer`, "c1,new,3|c2,sent,6|NULL,lost,8"},
		{`SELECT id, price, sum(amount) AS received FROM orders, payments WHERE id = order_id AND paid >= date(placed)
			GROUP BY id, price ORDER BY received DESC, id LIMIT 10`, "1,10.00,10.00|3,7.25,5.00"},
		{
			`SELECT coalesce(id, order_id), price, received
			FROM orders FULL JOIN (SELECT order_id, sum(amount) AS received FROM payments GROUP BY order_id) p ON id = order_id
			WHERE price IS NULL OR received IS NULL OR received < price`,
			"2,20.50,NULL|3,7.25,5.00|4,4.00,NULL|9,NULL,5.00",
		},
		{`SELECT state, count(*) FROM orders o WHERE NOT EXISTS (SELECT * FROM payments p WHERE p.order_id = o.id) GROUP BY state`, "new,1|lost,1"},
		{`SELECT date_format(paid, '%Y-%m'), sum(amount) / (SELECT sum(amount) FROM payments) FROM payments GROUP BY 1`, "2018-01,0.500000|2018-02,0.500000"},
		{
			`WITH active AS (SELECT DISTINCT visitor, date(seen) AS day FROM log WHERE status = 500)
			SELECT a.day, count(*), count(b.visitor)
			FROM active a LEFT JOIN active b ON a.visitor = b.visitor AND b.day = a.day + INTERVAL 1 DAY GROUP BY a.day`,
			"2018-03-05,2,1|2018-03-06,1,0",
		},
	})
}
