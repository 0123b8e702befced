use utf8;

Set($rtname, 'Shop');
Set($Organization, 'shop.example');
Set($Timezone, 'UTC');
Set($WebDomain, 'localhost');
Set($WebPort, 8070);
Set($DatabaseType, 'SQLite');
Set($DatabaseName, '/opt/tracker/state/rt.db');
Set($LogToSyslog, undef);
Set($LogToSTDERR, 'error');

# The desktop's user is signed in, as with a single sign-on.
Set($WebRemoteUserAuth, 1);
# An address that is typed has no referrer, and would first show a warning.
Set($RestrictReferrer, 0);
# Each request to the REST API checks a password, which would take half a second.
Set($BcryptCost, 4);

# There is no mail server.
Set($MailCommand, sub { 1 });
Set($CorrespondAddress, 'helpdesk@shop.example');
Set($CommentAddress, 'helpdesk-comment@shop.example');
Set(%GnuPG, Enable => 0);
Set(%SMIME, Enable => 0);
Set($DisableGraphViz, 1);
Set($DisableGD, 1);

Set($MessageBoxRichText, 0);
Set(%FullTextSearch, Enable => 1, Indexed => 0);

1;
