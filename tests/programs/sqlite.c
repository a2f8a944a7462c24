// Fills an in-memory database, then joins, sorts, aggregates, updates and deletes.
#include "sqlite3.h"
#include "workload.h"

static sqlite3 *database;

static int print_row(void *context, int count, char **values, char **names) {
    (void)context, (void)names;
    for (int i = 0; i < count; i++) printf("%s%c", values[i] ? values[i] : "NULL", i + 1 < count ? '|' : '\n');
    return 0;
}

static void run(const char *sql) {
    if (sqlite3_exec(database, sql, print_row, NULL, NULL) == SQLITE_OK) return;
    printf("%s: %s\n", sql, sqlite3_errmsg(database));
    exit(1);
}

static void fill(int rows) {
    char *text = sample_text(100000);
    sqlite3_stmt *insert;
    REQUIRE(sqlite3_prepare_v2(database, "INSERT INTO sale VALUES (NULL, ?, ?, ?)", -1, &insert, NULL) == SQLITE_OK);
    for (int row = 0; row < rows; row++) {
        sqlite3_bind_int(insert, 1, next_random() % (rows / 20));
        sqlite3_bind_double(insert, 2, next_random() % 100000 / 8.0);
        sqlite3_bind_text(insert, 3, text + next_random() % 99000, 40, SQLITE_STATIC);
        REQUIRE(sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK);
    }
    sqlite3_finalize(insert);
    free(text);

    // These go through the parser and the planner each time.
    for (int id = 0; id < rows / 20; id++) {
        char sql[200];
        sprintf(sql, "INSERT INTO customer SELECT %d, printf('name-%%05d', %d), count(*) FROM sale WHERE buyer = %d",
                id, id * 7919 % 10007, id);
        run(sql);
    }
}

int main(int argc, char **argv) {
    REQUIRE(sqlite3_open(":memory:", &database) == SQLITE_OK);
    run("CREATE TABLE sale (id INTEGER PRIMARY KEY, buyer INTEGER, price REAL, note TEXT);"
        "CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, orders INTEGER);"
        "CREATE INDEX by_buyer ON sale (buyer); BEGIN");
    fill(10000 * scale_from(argc, argv));
    run("COMMIT; CREATE INDEX by_note ON sale (note)");
    run("SELECT name, orders, sum(price) FROM customer JOIN sale ON buyer = customer.id GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT 5");
    run("SELECT count(*), avg(length(replace(note, ' ', ''))) FROM sale WHERE note LIKE '%ta%e%'");
    run("SELECT substr(note, 1, 2) AS start, count(DISTINCT buyer) FROM sale GROUP BY start ORDER BY 2 DESC, 1 LIMIT 3");
    run("SELECT max(total) FROM (SELECT sum(price) OVER (PARTITION BY buyer % 50 ORDER BY id ROWS 9 PRECEDING) AS total FROM sale)");
    run("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < (SELECT count(*) FROM sale))"
        " SELECT sum(i * i % 97), max(json_extract(json_object('k', i % 1000), '$.k')) FROM n");
    run("UPDATE sale SET price = price * 1.5, note = upper(note) WHERE id % 3 = 0; DELETE FROM sale WHERE buyer % 4 = 1");
    run("SELECT count(*), total(price), date(2451545 + max(id) % 1000) FROM sale; PRAGMA integrity_check");
    REQUIRE(sqlite3_close(database) == SQLITE_OK);
}
