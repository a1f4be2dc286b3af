-- Takings per product, of the sales that meet a condition.

COPY (
    SELECT product, count(*), sum(price)
    FROM read_csv(getenv('INPUT') || '/*', delim = '\t', header = false, quote = '', escape = '', auto_detect = false,
                  columns = {store: 'INTEGER', city: 'VARCHAR', product: 'VARCHAR', sold: 'TIMESTAMP', quantity: 'INTEGER',
                             price: 'DECIMAL(9, 2)', tax: 'DECIMAL(9, 4)'})
    WHERE quantity >= 5 AND city IN ('北京', '上海', '深圳') AND product NOT LIKE '%a%'
    GROUP BY ALL ORDER BY product
) TO 'where.tsv' (DELIMITER '\t', HEADER false, QUOTE '');
