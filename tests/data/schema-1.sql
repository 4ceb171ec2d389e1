-- A database as schema version 1 holds it. Every later release must open it, so never change it.
PRAGMA application_id = 1869639789;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE settings (name TEXT PRIMARY KEY, value ANY) STRICT;
INSERT INTO settings VALUES('half_life_seconds',0.0);
CREATE TABLE machines (machine TEXT NOT NULL UNIQUE, slots INTEGER NOT NULL, mhz TEXT,
  idle_watts REAL, sleep_watts REAL, other_watts REAL, memory_gb REAL) STRICT;
INSERT INTO machines VALUES('old',2,'2400&1800',110.0,12.0,NULL,NULL);
INSERT INTO machines VALUES('new',4,'3000&2200',70.0,8.0,NULL,NULL);
CREATE TABLE batches (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,
  digest TEXT NOT NULL) STRICT;
INSERT INTO batches VALUES(1,'first','d1c6a83c20aacecdf3a5db57f10ad12f2787a53d0dc5563c8cacc45f26b42ab0');
CREATE TABLE observations (id INTEGER PRIMARY KEY, batch INTEGER NOT NULL,
  app TEXT NOT NULL, machine TEXT NOT NULL, mhz INTEGER, corunners TEXT NOT NULL,
  ips REAL, rate REAL, seconds REAL, watts REAL, package_watts REAL,
  unix_seconds INTEGER NOT NULL) STRICT;
INSERT INTO observations VALUES(1,1,'web','old',2400,'',NULL,1510.0,NULL,150.0,NULL,1700000000);
INSERT INTO observations VALUES(2,1,'web','old',2400,'web',NULL,1430.0,NULL,NULL,NULL,1700000000);
INSERT INTO observations VALUES(3,1,'web','old',2400,'database',NULL,1340.0,NULL,NULL,NULL,1700000000);
INSERT INTO observations VALUES(4,1,'web','old',2400,'transcode',NULL,1480.0,NULL,NULL,NULL,1700000000);
INSERT INTO observations VALUES(5,1,'web','old',2400,'analytics',NULL,1250.0,NULL,NULL,NULL,1700000000);
INSERT INTO observations VALUES(6,1,'web','old',1800,'',NULL,1200.0,NULL,132.0,NULL,1700000000);
COMMIT;
