-- Exact takings per store and year.

-- avg() gives a float. This rounds half up to six places, once for each group.
CREATE TEMP MACRO exact_avg(total, n) AS ((total * 2000000)::BIGINT + n) // (2 * n) * 0.000001;

COPY (
    SELECT store, year(sold), sum(price), min(price), max(price), exact_avg(sum(price), count(*)), sum(tax)
    FROM read_csv(getenv('INPUT') || '/*', delim = '\t', header = false, quote = '', escape = '', auto_detect = false,
                  columns = {store: 'INTEGER', city: 'VARCHAR', product: 'VARCHAR', sold: 'TIMESTAMP', quantity: 'INTEGER',
                             price: 'DECIMAL(9, 2)', tax: 'DECIMAL(9, 4)'})
    GROUP BY ALL ORDER BY 1, 2
) TO 'decimals.tsv' (DELIMITER '\t', HEADER false, QUOTE '');
