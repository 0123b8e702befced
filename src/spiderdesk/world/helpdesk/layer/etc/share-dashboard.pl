# share-dashboard.pl NAME GROUP LEFT RIGHT
# Makes a group's dashboard of its saved searches. Each side names some, with | between them.
use strict;
use warnings;

use RT;
RT->LoadConfig;
RT->Init;

my ($name, $owner, %sides) = (@ARGV[0, 1], body => $ARGV[2], sidebar => $ARGV[3]);
my $group = RT::Group->new(RT->SystemUser);
$group->LoadUserDefinedGroup($owner);
my %ids = map { $_->Description => $_->id } $group->Attributes->Named('SavedSearch');
my %portlet = (portlet_type => 'search', privacy => 'RT::Group-' . $group->id);
my %panes;
for my $pane (keys %sides) {
    $panes{$pane} = [map { +{%portlet, id => $ids{$_}, description => $_, pane => $pane} } split /\|/, $sides{$pane}];
}
my ($done, $said) = $group->AddAttribute(Name => 'Dashboard', Description => $name, Content => {Panes => \%panes});
die "$said\n" unless $done;
