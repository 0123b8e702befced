# Runs Request Tracker's pages and its REST interfaces. serve.pl PORT
use strict;
use warnings;

use RT;
BEGIN { RT->LoadConfig; RT->Init(Heavy => 1) }
use Plack::Loader;
use RT::Interface::Web::Handler;
use RT::Squish::CSS;
use RT::Squish::JS;
use Storable qw(retrieve store);

# Each worker would spend seconds on minifying the same scripts and styles. The layer's build leaves the results.
for my $class (qw(RT::Squish::CSS RT::Squish::JS)) {
    my $squish = $class->can('Squish') or die "$class has no Squish to patch";
    no strict 'refs';
    no warnings 'redefine';
    *{"${class}::Squish"} = sub {
        my $file = "/opt/tracker/state/$class" . ($_[0]{Style} // '') =~ s/\W//gr;
        store(\$squish->(@_), $file) unless -e $file;
        return ${retrieve($file)};
    };
}

# A line for each request, so that a check can tell what was looked at.
sub record {
    my ($request) = @_;
    my $address = $request->{REQUEST_URI} =~ s/%([0-9a-f]{2})/chr hex $1/gier =~ s/[^ -~]/?/gr;
    open my $log, '>>', '/opt/tracker/state/requests.log' or die $!;
    print $log "$request->{REQUEST_METHOD} $address\n";
}

my $site = RT::Interface::Web::Handler->PSGIApp;
# Each worker makes a connection of its own.
$RT::Handle->dbh->disconnect;
$RT::Handle->dbh(undef);
undef $RT::Handle;
Plack::Loader->load('Starlet', host => '127.0.0.1', port => $ARGV[0], max_workers => 2, max_reqs_per_child => 100_000)
    ->run(sub { record($_[0]); $site->({%{$_[0]}, REMOTE_USER => 'analyst'}) });
