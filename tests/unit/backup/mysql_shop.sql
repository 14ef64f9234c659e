-- A database with each kind of value and object that a dump could get wrong.
SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO';
CREATE DATABASE `sh``op ü` COLLATE latin1_german1_ci;
CREATE TABLE `sh``op ü`.`a b%s` (`x``y` VARCHAR(9), hidden INT INVISIBLE, twice INT AS (hidden * 2) STORED);
INSERT INTO `sh``op ü`.`a b%s` (`x``y`, hidden) VALUES ('größe', 7), (NULL, NULL), ('', 0);
CREATE PROCEDURE `sh``op ü`.old() SELECT 'before the collation changed';
ALTER DATABASE `sh``op ü` COLLATE utf8mb4_bin;
ALTER DATABASE `sh``op ü` READ ONLY = 1;

CREATE DATABASE shop;
USE shop;
CREATE TABLE kinds (
  id INT AUTO_INCREMENT PRIMARY KEY, big BIGINT UNSIGNED, filled INT(5) ZEROFILL, money DECIMAL(65, 30), f FLOAT, d DOUBLE,
  bits BIT(64), day DATE, moment DATETIME(6), stamp TIMESTAMP(3) NULL, span TIME(6), y YEAR, e ENUM('2', '1', 'it''s'),
  s SET('a', 'ü') CHARSET latin1, short VARCHAR(50), jp VARCHAR(9) CHARSET sjis, wide TEXT CHARSET utf16, fixed BINARY(4) DEFAULT 0xFF00,
  body LONGTEXT, bytes LONGBLOB, doc JSON, place GEOMETRY, made VARCHAR(36) DEFAULT (UUID())
) COMMENT 'semi; -- colon ü';
INSERT INTO kinds (id, fixed) VALUES (0, NULL);
INSERT INTO kinds VALUES
  (1, 18446744073709551615, 42, '-12345678901234567890123456789012345.123456789012345678901234567890', 1234567.875, -1.2345678901234567e-100,
   0xFFFFFFFFFFFFFFFF, '0000-00-00', '9999-12-31 23:59:59.999999', '2024-03-31 02:30:00.5', '-838:59:58.999999', 0, '1',
   'a,ü', 'a''b"c\\d\0e\r\nf\Z;\n-- 😀 ', _sjis 0x955C, 'ü😀', 0x27005CE9,
   'NULL\\''\r\n\0\Z;;\nDELIMITER x\n', 0x00E9275C0D0A1AFFE2, '{"a": [1.5, "ü\\"\\n😀", null]}', ST_GeomFromText('POINT(1 2)', 4326), 'x'),
  (2, 0, 0, 0, 3.4028234e38, -1.7976931348623157e308, 0, '2024-02-29', 0, 0, 0, 2155, 'it''s', '', 'NULL', '', '', '', '', '', 'null', NULL, ''),
  (3, 0, 0, 0, 1e-45, -0.00012345678901234567e0, 1, NULL, NULL, NULL, NULL, NULL, '2', '', '', '', '', '', '', '', '""', NULL, '');
CREATE TABLE only_long (a TEXT, b BLOB);
INSERT INTO only_long VALUES ('a', NULL), (NULL, 'b');
CREATE TABLE only_generated (a INT AS (1));
INSERT INTO only_generated VALUES (), ();
CREATE TABLE z_parent (id INT PRIMARY KEY);
CREATE TABLE a_child (parent INT, FOREIGN KEY (parent) REFERENCES z_parent (id), CHECK (parent > 0));
CREATE TABLE parts (id INT PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 2;
CREATE TABLE log (line VARCHAR(20));
CREATE TABLE gone (id INT);

CREATE ROLE writer;
CREATE USER app IDENTIFIED BY 'the password' DEFAULT ROLE writer WITH MAX_USER_CONNECTIONS 9 ATTRIBUTE '{"team": "a"}';
CREATE USER 'o''hara'@'10.%' ACCOUNT LOCK;
GRANT INSERT, SELECT, TRIGGER ON shop.* TO writer, app;
GRANT SELECT (id) ON shop.kinds TO 'o''hara'@'10.%' WITH GRANT OPTION;

CREATE DEFINER = app TRIGGER z_first AFTER INSERT ON z_parent FOR EACH ROW INSERT INTO log VALUES ('first');
CREATE TRIGGER a_second AFTER INSERT ON z_parent FOR EACH ROW INSERT INTO log VALUES ('second');
INSERT INTO z_parent VALUES (1);
INSERT INTO a_child VALUES (1);
INSERT INTO parts VALUES (1), (2);

CREATE FUNCTION twice(n INT) RETURNS INT DETERMINISTIC RETURN n * 2;
GRANT EXECUTE ON FUNCTION twice TO app;
CREATE DEFINER = app VIEW z_inner AS SELECT twice(id) AS n, 'ü;' AS word FROM z_parent;
CREATE VIEW a_outer AS SELECT n FROM z_inner;
CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DO DELETE FROM log;
CREATE EVENT paused ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DISABLE DO DELETE FROM log;

SET sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES';
DELIMITER //
CREATE PROCEDURE tricky()
BEGIN
  -- it's a comment;
  SELECT 'ends in \', ';;' AS "x"; /* another ' */
END//
DELIMITER ;
